// Typing is kept until the gateway says that it is saved. A `drafted` form keeps it in this browser. Any other form
// with prose may be private, so it keeps it in this tab alone, and asks before it is left. Passwords are never kept.
"use strict";

const DRAFT_LIFE = 7 * 24 * 60 * 60 * 1000;
const DRAFT_PREFIX = "tempest draft ";
// Rows of effects share their names, and a tick that overrides a warning must be given afresh.
const NOT_KEPT = "[data-effects] *, [name=anyway], [name=take_over]";
const { writer = "", saved } = document.body.dataset;

// Forms that go to one address are told apart by the record that they edit, or else by their page and hidden
// fields. So a briefing begun for one player never comes back on the page for another.
function nameOfForm(form) {
  const { _form, _seen, _page } = form.elements;
  const hidden = [...form.querySelectorAll("[type=hidden]:not([name^=_])")].map((field) => field.value);
  const place = [_page?.value, form.dataset.name ?? form.getAttribute("action"), _form?.value];
  const parts = _seen ? [_form.value] : [...place, ...hidden];
  return [writer, ...parts].join(" ").replace(/[^ -~]/g, "").slice(0, 300).trim();
}

function keepDraft(form, storage) {
  const name = nameOfForm(form);
  const key = DRAFT_PREFIX + name;
  const seen = form.elements._seen;
  const fields = [...form.elements].filter(
    (field) => field.name && !["hidden", "file", "submit", "password"].includes(field.type) && !field.matches(NOT_KEPT),
  );
  const isBox = (field) => ["checkbox", "radio"].includes(field.type);
  const nameOf = (field) => (isBox(field) ? `${field.name}=${field.value}` : field.name);
  const stateOf = (field) => (isBox(field) ? field.checked : field.value);
  const wasShown = (field) => {
    if (isBox(field)) return field.defaultChecked;
    if (!field.options) return field.defaultValue;
    return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0]).value;
  };

  // Keep only what differs from the page, so that a draft never undoes a colleague's change to another field.
  function save() {
    const wasRefused = (field) => form.dataset.refused && field.type === "textarea" && field.closest("[data-kept]");
    const changed = fields.filter((field) => stateOf(field) !== wasShown(field) || (wasRefused(field) && field.value));
    const typed = Object.fromEntries(changed.map((field) => [nameOf(field), stateOf(field)]));
    if (changed.length) storage.setItem(key, JSON.stringify({ at: Date.now(), seen: seen?.value, typed }));
    else storage.removeItem(key);
  }

  function bringBack(draft) {
    const back = fields.filter((field) => (draft.typed[nameOf(field)] ?? stateOf(field)) !== stateOf(field));
    if (!back.length) return;
    for (const field of back) field[isBox(field) ? "checked" : "value"] = draft.typed[nameOf(field)];
    // These were typed over an older version, so saving them must clash with any newer one.
    if (seen && draft.seen) {
      const [now, then] = [new URLSearchParams(seen.value), new URLSearchParams(draft.seen)];
      for (const each of ["_version", ...back.map((field) => field.name)]) if (then.has(each)) now.set(each, then.get(each));
      seen.value = now;
    }
    const notice = Object.assign(document.createElement("p"), { className: "notice warn row spread" });
    const discard = Object.assign(document.createElement("a"), { href: "", textContent: "Discard it" });
    discard.addEventListener("click", () => storage.removeItem(key));
    notice.append("What you typed last time is back. It is not saved yet.", discard);
    form.prepend(notice);
    form.closest("details")?.setAttribute("open", "");
  }

  form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "_draft", value: name }));
  const draft = JSON.parse(storage.getItem(key));
  if (draft && !form.dataset.refused) bringBack(draft);
  save();
  form.addEventListener("input", save);
}

function askBeforeLeaving(form) {
  let unsaved = Boolean(form.dataset.refused && [...form.querySelectorAll("textarea")].some((box) => box.value));
  form.addEventListener("input", () => (unsaved = true));
  // On the window, to hear whether a confirmation stopped the form.
  addEventListener("submit", (event) => (unsaved &&= event.target !== form || event.defaultPrevented));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
}

for (const storage of [localStorage, sessionStorage]) {
  for (const key of Object.keys(storage).filter((each) => each.startsWith(DRAFT_PREFIX))) {
    const isOld = Date.now() - JSON.parse(storage.getItem(key)).at > DRAFT_LIFE;
    if (isOld || key === DRAFT_PREFIX + saved) storage.removeItem(key);
  }
}
for (const form of document.querySelectorAll("form.drafted")) keepDraft(form, localStorage);
for (const form of document.querySelectorAll("form[method=post]:not(.drafted):has(textarea)")) {
  keepDraft(form, sessionStorage);
  askBeforeLeaving(form);
}
