// Conveniences for the resolution desk. Each page works without them.
"use strict";

// Filling in the last effect offers another.
for (const list of document.querySelectorAll("[data-effects]")) {
  const blank = list.lastElementChild.cloneNode(true);
  list.addEventListener("change", () => {
    if (list.lastElementChild.querySelector("select").value) list.append(blank.cloneNode(true));
  });
}

const desk = document.querySelector("form.desk");
if (desk) {
  // An Action that is rejected can be finished without a roll.
  const done = desk.querySelector("[data-send]");
  if (done?.disabled) desk.elements.rejected?.addEventListener("change", (event) => (done.disabled = !event.target.checked));

  // On the document, since Esc takes the focus out of the form.
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") event.target.blur();
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    const typedDice = event.target.name === "dice" && event.target.value;
    (typedDice ? desk.querySelector("[value=roll]") : done)?.click();
  });
}
