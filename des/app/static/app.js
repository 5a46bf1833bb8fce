// Sends what the user does to the server, and shows what the server says.

import { moveTip, onPointer, showStep, stepBy } from "./charts.js";
import { all, make, makeButton, pageNamed, pageOf, send, withData } from "./dom.js";
import { goTo, markFaults } from "./faults.js";
import { keepFocus, noteFocus } from "./focus.js";
import { closePickers, showPickers } from "./pickers.js";
import { act, flush, forgetSaved, onPaste, onTyping, sendSoon, showUnsaved, unsaved } from "./typing.js";

const folds = new Map(); // Whether each <details> is open, since forms and screens are drawn afresh.
const shownPage = () => document.querySelector("[data-page]:not([hidden])");
let refocus, starter, pressing = Promise.resolve();

for (const page of all("[data-page]")) Object.assign(page, { faults: new Map(), previews: new Map() });

// What the user does

function onClick(event) {
  if (!event.target.closest(".picker") && event.target.isConnected) closePickers();
  const button = event.target.closest("button, a[data-do]");
  if (!button) return;
  const page = pageOf(button), { do: what, name, for: key, row, step, changes, ...more } = button.dataset;
  if ("print" in more) window.print();
  if ("reconnect" in more) reconnect(button.nextElementSibling);
  if (step) stepBy(button.closest(".steps"), step);
  if (!what || (more.confirm && !confirm(more.confirm))) return;
  event.preventDefault();
  if (what === "skip") return page.querySelector(".summary").focus();
  if (what === "goto") return goTo(page, more.placeOf);
  starter = more.unfolds && document.getElementById(more.unfolds);
  // A game's name in the menu leads to the draft that this tab last had open there.
  const draft = what === "show" && !key ? pageNamed(name).dataset.draft : key;
  act(page, { do: what, name, key: draft, row, changes, typed: what === "new" ? unsaved(page) : undefined });
  if (what === "choose") document.getElementById("upload").click();
  else if (key) refocus = { key, what };
}

// A button that is drawn afresh, or moved, in the middle of a press would miss its click.
function holdStill(event) {
  if (!event.target.closest("button")) return;
  pressing = new Promise((released) => {
    document.addEventListener("click", () => setTimeout(released), { once: true });
    setTimeout(released, 1000);
  });
}

function onInput(event) {
  const control = event.target, { sends, for: key } = control.dataset;
  if (control.matches(".steps [type=range]")) showStep(control.closest(".steps"));
  else if (sends) sendSoon(control, { do: sends, key, text: control.value, isTyping: true });
  else onTyping(event);
}

function onChange(event) {
  const control = event.target, { sends, column, before, for: key } = control.dataset;
  if (control.id === "upload") {
    flush();
    refuseLargeFiles(event);
  } else if (sends) {
    act(pageOf(control), { do: sends, key, text: control.value });
  } else if (column !== undefined) {
    act(pageOf(control), { do: "column", key, heading: column, role: control.value, before });
  } else {
    onTyping(event);
  }
}

function refuseLargeFiles(event) {
  const most = Number(document.querySelector("header").dataset.mostBytes);
  const large = [...event.target.files].find((file) => file.size > most);
  if (!large) return;
  event.stopPropagation();
  event.target.value = "";
  showNotices({ notices: [`${large.name}: a file may be at most ${most.toLocaleString("en")} bytes.`] });
}

function onKey(event) {
  const target = event.target, move = { ArrowLeft: -1, ArrowRight: 1 }[event.key], letter = event.key?.toLowerCase();
  if ((event.ctrlKey || event.metaKey) && ["z", "y"].includes(letter) && shownPage()?.dataset.draft) {
    if (target.matches("[data-sends], .choices input")) return;
    event.preventDefault();
    act(shownPage(), { do: letter === "y" || event.shiftKey ? "redo" : "undo" });
  } else if (move && target.matches("[role=tab]")) {
    const tabs = all("[role=tab]", target.parentElement), next = tabs.at((tabs.indexOf(target) + move) % tabs.length);
    next.focus();
    next.click();
  } else if (move && target.matches(".chart")) {
    moveTip(target, move);
  } else if (event.key === "Enter" && target.matches("input[data-key]")) {
    target.closest("[data-tool]")?.querySelector(".primary:is([data-do=run], [data-do=new])")?.click();
  }
}

// What the server says

function showPage({ page: name }) {
  const before = shownPage(), page = pageNamed(name), isNew = before !== page;
  for (const main of all("[data-page]")) main.hidden = main !== page;
  for (const button of all("nav button")) button.ariaCurrent = button.dataset.name === name ? "page" : null;
  if (isNew) document.querySelector(".notices").replaceChildren(...all(".notices .fresh"));
  if (isNew && before && !document.activeElement.closest("nav")) withData("name", name, document.querySelector("nav")).focus();
  if (name === "games") showUnsaved(page);
  if (name === "games" && starter) {
    starter.open = true;
    starter.querySelector("input").focus();
    starter.scrollIntoView({ block: "center" });
    starter = null;
  }
  showAddress(page);
}

// The address names what is shown, so that a reload comes back to it. The link's token is no longer needed there.
function showAddress(page) {
  const { page: name, draft, tab } = page.dataset, view = draft ? { key: draft, tab } : { name };
  if (!page.hidden) history.replaceState(null, "", `/#${new URLSearchParams(view)}`);
}

function showNotices({ notices }) {
  const box = document.querySelector(".notices");
  for (const text of notices) {
    const note = make("p", text, "fresh");
    for (const old of all("p", box)) if (old.firstChild.textContent === text) old.remove();
    note.append(makeButton("OK", "small", () => note.remove()));
    box.append(note);
    setTimeout(() => note.classList.remove("fresh"), 1000);
  }
}

function showEditor(state) {
  const page = pageNamed(state.page), button = (what) => page.querySelector(`[data-do=${what}]`);
  const isAnother = page.dataset.draft !== state.draft;
  Object.assign(page.dataset, { draft: state.draft, tab: state.tab });
  forgetSaved(page, state.saved);
  for (const [slot, html] of Object.entries(state.forms)) fill({ page: state.page, slot, html });
  const hidden = new Set(state.hidden), left = unsaved(page), isSettled = !Object.keys(left).length;
  for (const part of all("[data-place]", page)) part.hidden = hidden.has(part.dataset.place);
  for (const group of all(".group", page)) group.hidden = !group.querySelector(":scope > .fields > :not([hidden])");
  showPickers(page, state.picked, state.names);
  all("details.more", page).forEach(sumUp);
  if (Object.keys(state.forms).length) afterDrawingForms(page);
  if (isAnother && !isSettled) send(page, { do: "type", typed: left });

  page.querySelector("h1").textContent = state.name;
  for (const panel of all("[role=tabpanel]", page)) panel.hidden = panel.dataset.tab !== state.tab;
  for (const tab of all("[role=tab]", page)) {
    tab.ariaSelected = tab.dataset.name === state.tab;
    tab.tabIndex = tab.dataset.name === state.tab ? 0 : -1;
  }
  const saving = page.querySelector(".saving"), keptName = page.querySelector(".kept-name");
  saving.textContent = !state.isSaved ? "Not saved" : isSettled ? "Saved" : "Saving…";
  saving.classList.toggle("failed", !state.isSaved);
  button("undo").ariaDisabled = !state.undo;
  button("redo").ariaDisabled = !state.redo;
  button("restore").hidden = button("forget").hidden = keptName.hidden = !state.kept;
  button("keep").textContent = state.kept ? "Keep this one instead" : "Keep this version";
  if (document.activeElement !== keptName) keptName.value = state.kept ?? "";
  showNotices(state);
  showAddress(page);
}

// A row's folded fields are listed beneath it, so that none of them acts unseen.
function sumUp(fold) {
  const given = all(".field:not([hidden])", fold).flatMap((field) => {
    const input = field.querySelector("[data-key]"), label = field.querySelector("label, .label").textContent.trim();
    if (input?.type === "checkbox") return input.checked ? [label] : [];
    const text = input ? input.value : all(".name", field).map((name) => name.textContent).join(", ");
    return text ? [`${label}: ${text}`] : [];
  });
  fold.nextElementSibling.textContent = given.join(". ");
  fold.classList.toggle("used", given.length > 0);
}

function showPanel(state) {
  const page = pageNamed(state.page), status = withData("panel", state.panel, page);
  if (!status) return;
  const stale = Object.values(state.stale).includes(true);
  for (const [name, on] of Object.entries({ busy: state.busy, halted: state.stopped, stale })) {
    status.classList.toggle(name, Boolean(on));
  }
  status.querySelector("[role=status]").textContent = state.words || status.dataset.words;
  const bar = status.querySelector("progress");
  if (state.share === null) bar.removeAttribute("value");
  else bar.value = state.share;
  for (const [name, isStale] of Object.entries(state.stale)) {
    const slot = withData("slot", name, page);
    slot.classList.toggle("stale", isStale);
    for (const button of all(".offer, [data-print]", slot)) button.disabled = isStale;
  }
  if (state.panel === "new" && !state.faults.length) {
    forgetSaved(page, unsaved(page));
    for (const control of all("[data-key]", page)) control.value = control.querySelector("[selected]")?.value ?? "";
  }
  if (JSON.stringify(state.faults) === JSON.stringify(page.faults.get(state.panel) ?? [])) return;
  page.faults.set(state.panel, state.faults);
  markFaults(page, page.faults);
}

// Drawing a slot afresh, with its folds, its focus and its caret as they were

const FOCUS_MARKS = ["key", "column", "picker", "for", "do", "row", "sends"];

function fill({ page: name, slot: slotName, html }) {
  const page = pageNamed(name), slot = withData("slot", slotName, page);
  if (slotName.startsWith("preview:")) page.previews.set(slotName, html); // Its slot lies in a form that is redrawn.
  if (!slot) return;
  const active = document.activeElement, hadFocus = slot.contains(active), isNarrow = matchMedia("(max-width: 900px)").matches;
  const marked = hadFocus && active.closest(FOCUS_MARKS.map((mark) => `[data-${mark}]`).join());
  for (const fold of all("details[id]", slot)) folds.set(fold.id, fold.open);
  const scrolled = all(".table", slot).map((table) => table.scrollLeft);
  slot.innerHTML = html;
  for (const inner of all("[data-slot]", slot)) inner.innerHTML = page.previews.get(inner.dataset.slot) ?? "";
  for (const fold of all("details[id]", slot)) {
    fold.open = folds.get(fold.id) ?? (fold.open && !(isNarrow && fold.matches(".group:has(.rows), .rare")));
  }
  all(".table", slot).forEach((table, position) => {
    table.scrollLeft = scrolled[position] ?? 0;
    widths.observe(table);
  });
  all(".steps", slot).forEach(showStep);
  if (slot.closest(".downloads")) slot.querySelector("a[download]")?.click();
  if (slot.matches(".form")) showUnsaved(page);
  if (marked) {
    const same = FOCUS_MARKS.filter((mark) => mark in marked.dataset).map((mark) => `[data-${mark}="${CSS.escape(marked.dataset[mark])}"]`);
    const twin = slot.querySelector(same.join("")) ?? (name === "games" && withData("for", marked.dataset.for, slot));
    if (twin) twin.focus({ preventScroll: true });
    if (twin && twin.type === "text") twin.setSelectionRange(active.selectionStart, active.selectionEnd);
  }
  if (name === "results") markFaults(page, page.faults);
}

function afterDrawingForms(page) {
  const grid = refocus && withData("place", refocus.key, page);
  if (grid && refocus.what === "add") all(".row", grid).at(-1)?.querySelector("input, select").focus();
  else if (grid && !grid.contains(document.activeElement)) grid.querySelector(":scope > .line button")?.focus();
  refocus = null;
  markFaults(page, page.faults);
}

const widths = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (!target.isConnected) widths.unobserve(target);
    const scrolls = target.scrollWidth > target.clientWidth + 1;
    requestAnimationFrame(() => target.classList.toggle("scrolls", scrolls));
  }
});

// When the app cannot be reached

function onDisconnected() {
  for (const part of all("main, header")) part.inert = true;
  document.querySelector(".gone").hidden = false;
  document.querySelector("[data-reconnect]").focus();
}

async function reconnect(answer) {
  const reply = await fetch("/").catch(() => null);
  if (reply?.ok) return location.reload();
  answer.textContent = reply ? "Open the link that it printed as it started." : "It is not running at this address. If you have started it again, open the link that it printed.";
}

function start() {
  const view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  send(null, { do: "show", ...view, typed: view.name === "results" ? JSON.parse(sessionStorage.getItem("results")) : null });
}

document.addEventListener("input", onInput);
document.addEventListener("focusin", noteFocus);
document.addEventListener("change", onChange, true);
document.addEventListener("click", onClick);
document.addEventListener("keydown", onKey);
document.addEventListener("paste", onPaste);
document.addEventListener("pointermove", onPointer);
document.addEventListener("pointerdown", onPointer);
document.addEventListener("pointerdown", holdStill);
window.addEventListener("beforeunload", flush);
window.addEventListener("hashchange", start);
const handlers = { show: showPage, editor: showEditor, panel: showPanel, notice: showNotices, fill };
for (const [kind, handler] of Object.entries(handlers)) {
  Shiny.addCustomMessageHandler(kind, (message) => pressing.then(() => handler(message)).then(keepFocus));
}
Shiny.addCustomMessageHandler("browsing", ({ typed }) => sessionStorage.setItem("results", JSON.stringify(typed)));
$(document).on("shiny:disconnected", onDisconnected);
Shiny.initializedPromise.then(start);
