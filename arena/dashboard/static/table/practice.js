// Sends a move without leaving the page, and shows the bots' replies one by one.
// The server draws everything, so a game can also be played without this.

import { byId, update } from "./elements.js";

const BEAT_MS = 550;
const MOST_BEATS = 3;
const RETRY_MS = 3000;
const table = byId("table");
const { address } = table.dataset;
let busy = false;
let byKeyboard = false;
let hurry = () => {};
let timer;

/** Ends early if the person taps the table. */
const pause = (ms) => new Promise((resolve) => setTimeout((hurry = resolve), ms));

async function load(url, options, { quietly = false } = {}) {
  if (busy) return;
  busy = !quietly;
  clearTimeout(timer);
  table.classList.toggle("busy", busy);
  const shown = byId("turn").dataset.turn;
  const page = await fetchPage(url, options);
  if (quietly && (busy || byId("turn").dataset.turn !== shown)) return;
  byId("stale").hidden = Boolean(page);
  if (page && !page.getElementById("table")) return location.assign(address);
  // A look that finds nothing new must not undo the cards that have been chosen.
  if (page && !(quietly && page.getElementById("turn").dataset.turn === shown)) await show(page);
  busy = false;
  table.classList.remove("busy");
  carryOn(page ? byId("turn").dataset.rest : RETRY_MS);
}

async function fetchPage(url, options) {
  try {
    const response = await fetch(url, options);
    return response.status < 500 ? new DOMParser().parseFromString(await response.text(), "text/html") : null;
  } catch {
    return null;
  }
}

async function show(page) {
  busy = true;
  table.classList.add("busy");
  const seen = Number(byId("turn").dataset.step);
  for (const { dataset, content } of page.querySelectorAll("template")) {
    if (Number(dataset.step) <= seen || !content.firstElementChild) continue;
    update(byId("felt"), [...content.firstElementChild.childNodes]);
    byId("caption").textContent = dataset.caption;
    await pause(Math.min(dataset.beats, MOST_BEATS) * BEAT_MS);
  }
  update(table, [...page.getElementById("table").childNodes]);
  for (const box of table.querySelectorAll("[type=checkbox]")) box.checked = box.defaultChecked;
  document.querySelector("main > [role=alert]")?.remove();
  table.classList.remove("busy");
  if (byKeyboard) (table.querySelector(".hinted:enabled, .own :enabled") ?? byId("prompt")).focus();
}

function carryOn(rest) {
  countChosen();
  if (rest) timer = setTimeout(() => load(address), rest);
}

function countChosen() {
  if (!byId("pass")) return;
  const over = table.querySelectorAll(".own :checked").length - byId("turn").dataset.count;
  byId("pass").disabled = over !== 0;
  byId("pass").textContent = over ? `Choose ${Math.abs(over)} ${over < 0 ? "more" : "fewer"}` : "Pass them";
}

table.addEventListener("submit", (event) => {
  if (!event.target.action.endsWith("/move")) return;
  event.preventDefault();
  load(event.target.action, { method: "POST", body: new URLSearchParams(new FormData(event.target, event.submitter)) });
});
table.addEventListener("click", (event) => {
  if (event.target.id !== "hint") return;
  event.preventDefault();
  load(event.target.href);
});
table.addEventListener("change", countChosen);
table.addEventListener("pointerdown", () => hurry());
addEventListener("pointerdown", () => (byKeyboard = false));
addEventListener("keydown", () => (byKeyboard = true));
// Another window may have played on.
addEventListener("focus", () => load(address, {}, { quietly: true }));
history.replaceState(null, "", address + location.hash);
carryOn(byId("turn").dataset.rest);
