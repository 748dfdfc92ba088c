// One match, live. It joins at the latest deal, and goes on to the end however far behind it falls.

import { byId } from "./elements.js";
import { Player } from "./player.js";

const match = () => byId("match").dataset;
const latest = () => match().latest.split("/").map(Number);
const isOver = () => !["waiting", "playing"].includes(match().state);
const player = new Player("live", { onEnd: goOn, onShow: () => (waiting = false) });
const beganHere = !match().latest;
let waiting = true;

async function goOn() {
  const { deal } = player;
  if (!match().latest) return rest();
  if (!deal) return open(isOver() || beganHere ? [1, 1] : latest());
  if (deal.after) return open(deal.after);
  if (deal.spot.join("/") === match().latest) return rest();
  // More has been played since this deal was read, and reading it again tells what comes next.
  return open(deal.spot, Infinity);
}

async function open(spot, move) {
  waiting = false;
  // A game that the house's bot has spoiled is taken back.
  if ((await player.open(match().id, spot, move)) || player.failure) return;
  player.deal = null;
  waiting = true;
  if (match().latest && !(await player.open(match().id, latest())) && !player.failure) location.reload();
}

function rest() {
  waiting = true;
  if (isOver()) byId("waiting").textContent = `The match is over, and has no ${match().unit} to show.`;
  byId("caption").textContent = isOver() ? "The match is over." : `Waiting for the next ${match().unit}…`;
}

byId("latest").onclick = () => match().latest && open(latest(), match().unit === "move" ? Infinity : 0);
document.addEventListener("current", () => waiting && player.playing && !player.loading && goOn());
player.play(true);
goOn();
