// Typing is kept until the gateway says that it is saved. A `drafted` form keeps it in this browser. Any other form
// may be private, so it keeps it in this tab alone, and asks before its prose is left. Passwords are never kept.
"use strict";

const DRAFT_LIFE = 7 * 24 * 60 * 60 * 1000;
const DRAFT_PREFIX = "tempest draft ";
// A tick that overrides a warning, ends something or chooses from a list must be given afresh.
const TICKED_AFRESH = "[name=anyway], [name=take_over], [name=wipe], [name=last], [form]";
const NOT_TYPED = "[type=hidden], [type=file], [type=password], button, fieldset";
const { writer = "", page = "", saved } = document.body.dataset;
const thisPage = `${writer} ${page}`;

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

// Forms that go to one address are told apart by the record that they edit, or else by their page and hidden
// fields. So a briefing begun for one player never comes back on the page for another.
function nameOfForm(form) {
  const { _form, _seen } = form.elements;
  const hidden = [...form.querySelectorAll("[type=hidden]:not([name^=_])")].map((field) => field.value);
  const parts = [writer, form.dataset.name ?? form.getAttribute("action"), _form?.value, ...(_seen ? [] : [page, ...hidden])];
  return parts.join(" ").replace(/[^ -~]/g, "").slice(0, 300).trim();
}

function asDrawn(field) {
  if (!field.options) return field.defaultValue;
  return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0])?.value ?? "";
}

// A part of a form has a `key` in the draft, a `name` in the record, and a state that can be read and written.
function fieldPart(field) {
  const isBox = ["checkbox", "radio"].includes(field.type);
  return {
    node: field,
    name: field.name,
    key: isBox ? `${field.name}=${field.value}` : field.name,
    drawn: isBox ? field.defaultChecked : asDrawn(field),
    read: () => (isBox ? field.checked : field.value),
    write: (state) => (field[isBox ? "checked" : "value"] = state),
  };
}

// Rows of effects share their names and are saved as one field, so they are kept as one part.
function effectsPart(list) {
  const blank = list.lastElementChild.cloneNode(true);
  const cellsOf = (row) => [...row.querySelectorAll("[name]")];
  const rowsBy = (valueOf) => JSON.stringify([...list.children].map((row) => cellsOf(row).map(valueOf)).filter(([does]) => does));
  const rowOf = (values) => {
    const row = blank.cloneNode(true);
    values.forEach((value, place) => (cellsOf(row)[place].value = value));
    return row;
  };
  const name = cellsOf(blank)[0].name.replace(/^(\d+)_.*/, "effects_$1").replace("effect_does", "effects");
  return {
    node: list,
    name,
    key: name,
    drawn: rowsBy(asDrawn),
    read: () => rowsBy((cell) => cell.value),
    write: (state) => list.replaceChildren(...[...JSON.parse(state), []].map(rowOf)),
  };
}

function partsOf(form) {
  const isKept = (field) => field.name && !field.matches(`${NOT_TYPED}, ${TICKED_AFRESH}, [data-effects] *`);
  const lists = [...form.querySelectorAll("[data-effects]")];
  return [...[...form.elements].filter(isKept).map(fieldPart), ...lists.map(effectsPart)];
}

function draftNotice(words, storage, key) {
  const notice = element("p", { className: "notice warn row spread draft" });
  const discard = element("a", { href: "", textContent: "Discard it" });
  discard.addEventListener("click", () => storage.removeItem(key));
  notice.append(words, discard);
  return notice;
}

// Returns the key that the form's draft is kept under.
function keepDraft(form) {
  const parts = partsOf(form);
  if (!parts.length) return null;
  const storage = form.matches(".drafted") ? localStorage : sessionStorage;
  const name = nameOfForm(form);
  const key = DRAFT_PREFIX + name;
  const seen = form.elements._seen;
  // After a refusal the gateway draws some typing itself, so there it does not differ from the page.
  const wasRefused = (part) => form.dataset.refused && part.node.matches("[data-kept] textarea, [data-effects]") && part.read();

  // Keep only what differs from the page, so that a draft never undoes a colleague's change to another field.
  function save() {
    const changed = parts.filter((part) => part.read() !== part.drawn || wasRefused(part));
    if (!changed.length) return storage.removeItem(key);
    const typed = Object.fromEntries(changed.map((part) => [part.key, part.read()]));
    const prose = changed.filter((part) => part.node.matches("textarea") && part.read()).map((part) => part.read());
    storage.setItem(key, JSON.stringify({ at: Date.now(), page: thisPage, seen: seen?.value, typed, prose }));
  }

  function bringBack(draft) {
    const back = parts.filter((part) => (draft.typed[part.key] ?? part.read()) !== part.read());
    if (!back.length) return;
    for (const part of back) part.write(draft.typed[part.key]);
    // These were typed over an older version, so saving them must clash with any newer one.
    if (seen && draft.seen) {
      const [now, then] = [new URLSearchParams(seen.value), new URLSearchParams(draft.seen)];
      for (const each of ["_version", ...back.map((part) => part.name)]) if (then.has(each)) now.set(each, then.get(each));
      seen.value = now;
    }
    form.prepend(draftNotice("What you typed last time is back. It is not saved yet.", storage, key));
    form.closest("details")?.setAttribute("open", "");
  }

  form.append(element("input", { type: "hidden", name: "_draft", value: name }));
  const draft = JSON.parse(storage.getItem(key));
  if (draft && !form.dataset.refused) bringBack(draft);
  save();
  form.addEventListener("input", save);
  addEventListener("beforeunload", (event) => {
    if (!form.dataset.sent && JSON.parse(sessionStorage.getItem(key))?.prose?.length) event.preventDefault();
  });
  return key;
}

// A form can leave its page, as when its turn is released, or a newer letter is the one to answer.
function offerToCopy(draft, storage, key) {
  const box = element("div", { className: "stack" });
  box.append(draftNotice("This page has changed since you typed this. It was not saved, so here it is to copy.", storage, key));
  for (const value of draft.prose) box.append(element("textarea", { value, rows: 4, readOnly: true, ariaLabel: "What you typed" }));
  document.querySelector("main > .heading")?.before(box);
}

function storedDrafts() {
  return [localStorage, sessionStorage].flatMap((storage) =>
    Object.keys(storage)
      .filter((key) => key.startsWith(DRAFT_PREFIX))
      .map((key) => [JSON.parse(storage.getItem(key)), storage, key]),
  );
}

for (const [draft, storage, key] of storedDrafts()) {
  if (Date.now() - draft.at > DRAFT_LIFE || key === DRAFT_PREFIX + saved) storage.removeItem(key);
}
const keysInUse = [...document.querySelectorAll("form.drafted, form:has([name=_game])")].map(keepDraft);
for (const [draft, storage, key] of storedDrafts()) {
  const isStranded = draft.page === thisPage && draft.prose.length && !keysInUse.includes(key);
  if (isStranded && !document.getElementById("typed")) offerToCopy(draft, storage, key);
}
