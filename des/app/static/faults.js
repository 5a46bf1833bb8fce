// Each fault is shown beside its field, with a button for each mend. Its panel lists those that lie elsewhere.

import { all, controlOf, make, makeButton, unfoldTo, withData } from "./dom.js";
import { act } from "./typing.js";

export function goTo(page, place) {
  const control = controlOf(page, place);
  if (!control) return;
  unfoldTo(control);
  const focusable = "input, select, button";
  (control.matches(focusable) ? control : control.querySelector(focusable))?.focus();
  control.scrollIntoView({ block: "center" });
}

function noteOf(page, panel, fault, className) {
  const note = make("div", "", className);
  note.append(make("p", fault.message));
  for (const { label, act: details } of fault.buttons) {
    const press = () => (details.do === "goto" ? goTo(page, details.place) : act(page, { ...details, panel }));
    note.append(makeButton(label, "", press));
  }
  return note;
}

export function markFaults(page, faultsByPanel) {
  const hadFocus = document.activeElement.closest?.(".beside, .faults"), near = document.activeElement.closest?.("[data-place], [data-row-place]");
  for (const note of all(".beside", page)) note.remove();
  for (const control of all("[aria-invalid]", page)) control.ariaInvalid = null;
  for (const [panel, faults] of faultsByPanel) {
    const status = withData("panel", panel, page), listed = [], links = [];
    for (const fault of faults) {
      const control = fault.place && controlOf(page, fault.place);
      const home = control && control.closest("[data-place], [data-row-place]");
      if (!home || home.closest("[data-place][hidden]")) {
        listed.push(noteOf(page, panel, fault, ""));
        continue;
      }
      if (control.ariaInvalid) continue;
      const note = Object.assign(noteOf(page, panel, fault, "beside"), { role: "alert" });
      (home.querySelector(":scope > [data-faults]") ?? home).append(note);
      control.ariaInvalid = "true";
      unfoldTo(control);
      if (!status.closest("[data-tool]")?.contains(home)) links.push(makeButton(fault.label, "", () => goTo(page, fault.place)));
    }
    if (links.length) listed.unshift(make("span", `${links.length} to mend: `), ...links.slice(0, 12));
    status?.querySelector(".faults").replaceChildren(...listed);
  }
  if (hadFocus) (near?.querySelector("input, select, button") ?? page.querySelector("[data-do=undo]"))?.focus();
}
