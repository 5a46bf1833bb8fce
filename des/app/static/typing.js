// What is typed stays in the browser's own storage until the server says that it is saved in the draft.
// So it outlives a tab that is closed at once, and an app that is killed.

import { all, pageOf, send, withData } from "./dom.js";

const PAUSE = 200; // So many milliseconds of quiet pass before what was typed is sent.
let unsent, timer;

const storageKey = (page) => `unsaved ${page.dataset.draft ?? page.dataset.page}`;
export const unsaved = (page) => JSON.parse(localStorage.getItem(storageKey(page)) ?? "{}");

function setUnsaved(page, typed) {
  if (Object.keys(typed).length) localStorage.setItem(storageKey(page), JSON.stringify(typed));
  else localStorage.removeItem(storageKey(page));
}

function textOf(control) {
  if (control.matches("fieldset")) return all(":checked", control).map((box) => box.value).join(", ");
  return control.type === "checkbox" ? String(control.checked) : control.value;
}

function setText(control, text) {
  if (control.matches("fieldset")) for (const box of all("input", control)) box.checked = text.split(", ").includes(box.value);
  else if (control.type === "checkbox") control.checked = text === "true";
  else control.value = text;
}

export function onTyping(event) {
  const control = event.target.closest("[data-key]");
  if (!control || ("lazy" in control.dataset) !== (event.type === "change")) return;
  const page = pageOf(control), typed = { [control.dataset.key]: textOf(control) };
  if (page.dataset.page !== "results") setUnsaved(page, { ...unsaved(page), ...typed });
  if (page.dataset.page === "games") return; // The answers for a new game are sent with its button.
  const isText = event.type === "input" && control.matches("input[type=text], input[type=date]");
  sendSoon(control, { do: "type", typed }, isText ? PAUSE : 0);
}

export function sendSoon(control, details, pause = PAUSE) {
  if (unsent?.control !== control) flush(); // Each field is its own step for Undo.
  const page = pageOf(control);
  unsent = { control, page, details };
  page.querySelector(".saving")?.replaceChildren("Saving…");
  clearTimeout(timer);
  timer = setTimeout(flush, pause);
}

export function flush() {
  clearTimeout(timer);
  if (unsent) send(unsent.page, unsent.details);
  unsent = null;
}

export function act(page, details) {
  flush();
  send(page, details);
}

export function forgetSaved(page, saved) {
  const left = Object.entries(unsaved(page)).filter(([place, text]) => saved[place] !== text);
  setUnsaved(page, Object.fromEntries(left));
}

// A form that is drawn afresh lacks whatever is still on its way to the server.
export function showUnsaved(page) {
  for (const [place, text] of Object.entries(unsaved(page))) {
    const control = withData("key", place, page);
    if (control) setText(control, text);
  }
}

// A field has one line, so a pasted column of names would otherwise run together as one name.
function pasteNames(event, text) {
  const field = event.target;
  if (!field.matches("input.names, input.groups")) return;
  event.preventDefault();
  const quoted = (name) => (/[,"]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name);
  const isGroups = field.matches(".groups");
  const inLine = (line) => line.split("\t").map((name) => name.trim()).filter(Boolean).map(isGroups ? String : quoted).join(", ");
  const names = text.split(/\r?\n/).map(inLine).filter(Boolean).join(isGroups ? "; " : ", ");
  field.setRangeText(names, field.selectionStart, field.selectionEnd, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

export function onPaste(event) {
  const cell = event.target.closest(".row > input[data-key]"), text = event.clipboardData.getData("text/plain");
  if (!/[\t\n]/.test(text.trim())) return;
  if (!cell) return pasteNames(event, text);
  event.preventDefault();
  act(pageOf(cell), { do: "paste", key: cell.dataset.key, text });
}
