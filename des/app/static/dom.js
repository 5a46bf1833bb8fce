// What the other scripts share.

export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const pageOf = (element) => element.closest("[data-page]");
export const pageNamed = (name) => all("[data-page]").find((page) => page.dataset.page === name);
export const withData = (name, value, within) => within.querySelector(`[data-${name}="${CSS.escape(value)}"]`);

export function make(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

export function makeButton(text, className, onClick, label) {
  const button = Object.assign(make("button", text, className), { type: "button", onclick: onClick });
  if (label) button.ariaLabel = label;
  return button;
}

// All that the user does goes to the server as one input, `act`.
export function send(page, details) {
  Shiny.setInputValue("act", { page: page?.dataset.page, draft: page?.dataset.draft, ...details }, { priority: "event" });
}

// The field, the picker or the group of them that has this key.
export function controlOf(page, place) {
  return withData("key", place, page) ?? withData("picker", place, page) ?? withData("place", place, page);
}

export function unfoldTo(element) {
  for (let fold = element; (fold = fold.parentElement.closest("details")); ) fold.open = true;
}
