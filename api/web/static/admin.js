// Conveniences for every page. Each page works without them.
"use strict";

// A form or button with `data-confirm` asks first, and a double click sends a form once.
document.addEventListener("submit", (event) => {
  const form = event.target;
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (form.dataset.sent || (question && !confirm(question))) {
    event.preventDefault();
  } else if (form.getAttribute("method") === "post") {
    form.dataset.sent = "yes";
    // A download leaves the page where it is.
    setTimeout(() => delete form.dataset.sent, 3000);
  }
});

document.addEventListener("change", (event) => {
  const field = event.target;
  if (field.matches("[data-submit]")) field.form.requestSubmit();
  if (field.matches("[data-check-all]")) {
    for (const box of field.form.elements) {
      if (box.name === field.dataset.checkAll) box.checked = field.checked;
    }
  }
});

// Enter in a subject line or on a tick would send the mail that is being written. An edit keeps its versions.
function wouldSendHalfWritten(field) {
  return field.matches("form[method=post]:has(textarea):not(:has([name=_seen])) input:not([type=file])");
}

// J and K move between `data-item`s. A key presses the `data-key` of the current item, or of the page.
// A button that changes the game needs Alt too, unless it is `data-undoable`: stray typing must do no harm.
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (typing && event.key === "Escape") event.target.closest("[data-item]")?.focus();
  if (event.key === "Enter" && wouldSendHalfWritten(event.target)) event.preventDefault();
  if (typing || event.ctrlKey || event.metaKey) return;
  // On a Mac, Alt turns a letter into a symbol.
  const key = event.altKey && !/^[a-z]$/.test(event.key) ? event.code.replace("Key", "").toLowerCase() : event.key;

  const items = [...document.querySelectorAll("[data-item]")];
  const current = event.target.closest("[data-item]");
  const step = { j: 1, k: -1 }[key];
  if (step) {
    const next = items[current ? items.indexOf(current) + step : 0];
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest" });
    return;
  }
  // A key held down must not settle a whole queue.
  if (event.repeat) return;
  const target = [...document.querySelectorAll("[data-key]")].find(
    (element) => element.dataset.key === key && [current, null].includes(element.closest("[data-item]")),
  );
  if (!target) return;
  if (target.matches("form[method=post] button:not([data-undoable])") && !event.altKey) return;
  event.preventDefault();
  if (target.matches("textarea, input:not([type=checkbox])")) target.focus();
  else target.click();
});

// A time zone that nobody has chosen yet starts as the browser's.
for (const menu of document.querySelectorAll("[data-from-browser]")) {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  if ([...menu.options].some((option) => option.value === timeZone)) menu.value = timeZone;
}

// The form that was refused, unless it has left the page. Its `_form` tells it from others like it.
function refusedForm(action, name, typed) {
  const isHidden = (field) => field.type === "hidden" && !field.name.startsWith("_");
  const sendsThere = (element, attribute) =>
    element.hasAttribute(attribute) && new URL(element.getAttribute(attribute), location).pathname === action;
  const candidates = [...document.forms]
    .filter((form) => sendsThere(form, "action") || [...form.elements].some((field) => sendsThere(field, "formaction")))
    .filter((form) => (new FormData(form).getAll("_form").at(-1) ?? "") === name);
  const matching = candidates.find((form) =>
    [...form.elements].filter(isHidden).every((field) => typed[field.name]?.includes(field.value)),
  );
  return matching ?? (candidates.length === 1 ? candidates[0] : null);
}

// Put back what was typed. A field that was left alone keeps a colleague's newer value,
// and the server has already drawn whatever is inside `data-kept`.
function restore(form, typed) {
  const untouched = JSON.parse(form.elements._seen?.dataset.untouched ?? "[]");
  for (const field of form.elements) {
    if (!field.name || ["hidden", "file", "submit"].includes(field.type)) continue;
    if (untouched.includes(field.name) || field.closest("[data-kept]")) continue;
    const values = typed[field.name] ?? [];
    if (["checkbox", "radio"].includes(field.type)) field.checked = values.includes(field.value);
    else if (field.multiple) for (const option of field.options) option.selected = values.includes(option.value);
    else if (values.length) field.value = values.shift();
  }
  form.dataset.refused = "yes";
  form.closest("details")?.setAttribute("open", "");
  document.getElementById("typed")?.remove();
}

const refused = document.getElementById("refused");
if (refused) {
  const typed = JSON.parse(refused.dataset.typed);
  const form = refusedForm(refused.dataset.action, refused.dataset.form, typed);
  if (form) restore(form, typed);
}
