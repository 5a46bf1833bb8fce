// Fields whose names, such as pieces, are picked from a list. The server says what is picked, and what can be.

import { all, make, makeButton, pageOf } from "./dom.js";
import { act } from "./typing.js";

const MOST_LISTED = 40;

export function showPickers(page, picked, names) {
  page.names = names;
  for (const picker of all("[data-picker]", page)) {
    const groups = picked[picker.dataset.picker] ?? [], drawn = JSON.stringify(groups);
    if (picker.drawn === drawn) continue;
    const hadFocus = picker.contains(document.activeElement);
    const lists = picker.dataset.kind === "groups" || !groups.length ? [...groups, []] : groups;
    picker.drawn = drawn;
    picker.replaceChildren(...lists.map((list, group) => lineOf(picker, list, group)));
    const add = picker.children[Math.min(picker.group ?? 0, lists.length - 1)].querySelector(".add");
    if (hadFocus) add.focus();
    if (hadFocus && picker.staysOpen) add.click();
  }
}

function lineOf(picker, list, group) {
  const line = make("div", "", "picked"), key = picker.dataset.picker, isSingle = picker.dataset.kind === "text";
  const change = (details, staysOpen) => {
    Object.assign(picker, { group, staysOpen });
    act(pageOf(picker), { key, group, ...details });
  };
  list.forEach((name, position) => {
    line.append(makeButton(name, "name", () => change({ do: "unpick", position }, false), `Remove ${name}`));
  });
  const words = isSingle ? (list.length ? "Change" : "Choose") : group && !list.length ? "Add a group" : "Add";
  const add = makeButton(words, "add", () => toggle(line, add, (name) => change({ do: "pick", name }, !isSingle)));
  add.ariaExpanded = "false";
  line.append(add);
  return line;
}

function toggle(line, add, pick) {
  const wasOpen = add.ariaExpanded === "true";
  closePickers();
  if (wasOpen) return;
  const picker = line.parentElement, choices = picker.dataset.choices.split(" ").filter(Boolean);
  const names = [...choices, ...(pageOf(picker).names[picker.dataset.names] ?? [])];
  const box = make("div", "", "choices"), search = make("input");
  Object.assign(search, { type: "text", placeholder: "Search, or type a range", ariaLabel: "Search" });
  const matching = () => names.filter((name) => name.toLowerCase().includes(search.value.trim().toLowerCase()));
  const list = () => {
    const found = matching(), rest = found.length - MOST_LISTED;
    for (const old of all(":scope > :not(input)", box)) old.remove();
    box.append(...found.slice(0, MOST_LISTED).map((name) => makeButton(name, "", () => pick(name))));
    if (rest > 0) box.append(make("small", `and ${rest.toLocaleString("en")} more`));
    if (!found.length) box.append(make("small", search.value ? "Press Enter to use this." : "There are none yet."));
  };
  search.oninput = list;
  search.onkeydown = (event) => {
    if (event.key === "Enter" && search.value.trim()) pick(matching().length === 1 ? matching()[0] : search.value.trim());
  };
  box.onkeydown = (event) => {
    if (event.key !== "Escape") return;
    closePickers();
    add.focus();
  };
  if (names.length > 12) box.append(search);
  list();
  add.ariaExpanded = "true";
  line.append(box);
}

export function closePickers() {
  for (const box of all(".choices")) box.remove();
  for (const add of all(".picked > [aria-expanded=true]")) add.ariaExpanded = "false";
}
