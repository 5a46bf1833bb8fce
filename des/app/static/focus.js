// When the control with the focus is redrawn, hidden or disabled, the focus goes to the nearest one that is left.

import { all, pageOf, withData } from "./dom.js";

const isUsable = (element) => element.isConnected && !element.disabled && element.checkVisibility();
let last, around = [];

export function noteFocus({ target }) {
  [last, around] = [target, []];
  for (let part = target.parentElement; part && pageOf(part); part = part.parentElement) {
    const { place, picker } = part.dataset, page = pageOf(part);
    // A part of a form is found again by its key, since the form may have been drawn afresh.
    if (picker) around.push(() => withData("picker", picker, page));
    else if (place) around.push(() => withData("place", place, page));
    else around.push(() => part);
  }
}

export function keepFocus() {
  if (!last || isUsable(last) || (document.activeElement !== document.body && isUsable(document.activeElement))) return;
  const controls = around.flatMap((find) => all("input, select, button, summary, a[href]", find() ?? last));
  controls.find(isUsable)?.focus({ preventScroll: true });
}
