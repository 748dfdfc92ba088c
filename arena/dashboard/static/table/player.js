// Shows a match a deal at a time, at a pace that a person can follow.

import { draw } from "./draw.js";
import { byId } from "./elements.js";

const BEAT_MS = 900;
const RETRY_MS = 3000;
const GAME_FAILED = 424;

export const pause = (ms = RETRY_MS) => new Promise((resolve) => setTimeout(resolve, ms));

/** The JSON at an address, or null if there is none. It waits for an arena that is down. */
export async function read(address, wanted = () => true, onFailure = () => {}) {
  while (wanted()) {
    try {
      const response = await fetch(address);
      if (response.status === GAME_FAILED) onFailure((await response.json()).error);
      byId("stale").hidden = response.status < 500;
      if (response.status < 500) return response.ok ? await response.json() : null;
    } catch {
      byId("stale").hidden = false;
    }
    await pause();
  }
  return null;
}

export class Player {
  deal = null;
  move = 0;
  playing = false;
  /** Why the last deal that was asked for cannot be shown, if its game's code is the cause. */
  failure = "";
  #timer;
  #loads = 0;
  #loading = false;

  /** `hands` is "live" or "replay". `onEnd` is called when a deal has been shown to its end. */
  constructor(hands, { onEnd, onShow = () => {}, keys = {} }) {
    Object.assign(this, { hands, onEnd, onShow });
    byId("play").onclick = () => this.play(!this.playing);
    byId("speed").onchange = () => this.#schedule();
    for (const button of document.querySelectorAll(".fill")) {
      Object.assign(button, { onclick: fillScreen, hidden: !document.fullscreenEnabled });
    }
    listenForKeys({
      " ": () => this.play(!this.playing),
      "+": () => this.#changeSpeed(1),
      "=": () => this.#changeSpeed(1),
      "-": () => this.#changeSpeed(-1),
      f: fillScreen,
      ...keys,
    });
  }

  get loading() {
    return this.#loading;
  }

  get atEnd() {
    return this.move === this.deal.scenes.length - 1;
  }

  /** Show a move of a deal. False only if there is no such deal, or on a `failure`. */
  async open(match, spot, move = 0) {
    const load = ++this.#loads;
    const wanted = () => load === this.#loads;
    clearTimeout(this.#timer);
    this.#loading = true;
    let failure = "";
    const address = `/api/matches/${match}/${this.hands}/${spot.join("/")}`;
    const deal = await read(address, wanted, (error) => (failure = error));
    if (!wanted()) return true;
    this.#loading = false;
    this.failure = failure;
    if (failure) {
      byId("waiting").textContent = failure;
      byId("waiting").hidden = false;
    }
    if (!deal) return false;
    this.deal = deal;
    this.show(move);
    return true;
  }

  show(move) {
    this.move = Math.max(0, Math.min(move, this.deal.scenes.length - 1));
    draw(this.deal, this.move);
    this.onShow();
    this.#schedule();
  }

  play(playing) {
    this.playing = playing;
    byId("play").textContent = playing ? "Pause" : "Play";
    // A screen reader could not keep up with the play.
    byId("caption").ariaLive = playing ? "off" : "polite";
    this.#schedule();
  }

  #schedule() {
    clearTimeout(this.#timer);
    if (!this.playing || !this.deal || this.#loading) return;
    const wait = (this.deal.scenes[this.move].beats * BEAT_MS) / byId("speed").value;
    this.#timer = setTimeout(() => (this.atEnd ? this.onEnd() : this.show(this.move + 1)), wait);
  }

  #changeSpeed(by) {
    const speed = byId("speed");
    speed.selectedIndex = Math.max(0, Math.min(speed.selectedIndex + by, speed.length - 1));
    this.#schedule();
  }
}

function fillScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else byId("screen").requestFullscreen();
}

function listenForKeys(keys) {
  document.addEventListener("keydown", (event) => {
    const own = event.key === " " ? "button, select" : "select, input[type=number]";
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches(own)) return;
    const act = keys[event.key] ?? keys[event.key.toLowerCase()];
    if (!act || (byId("stage").hidden && act !== fillScreen)) return;
    event.preventDefault();
    act(event);
  });
}
