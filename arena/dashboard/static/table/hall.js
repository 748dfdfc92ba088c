// A screen that nobody tends: it shows a game to its end, and then moves on to another match.

import { byId } from "./elements.js";
import { Player, pause, read } from "./player.js";

const REMEMBERED = 100;
const PATIENCE = 10; // How often to ask for the next deal of a match, before leaving it.

const player = new Player("live", { onEnd: goOn, keys: { n: moveOn } });
const shown = new Map(); // For each match, the deal to come back to. The longest ago is first.
let turn = 0;

async function goOn() {
  const mine = ++turn;
  let { deal } = player;
  for (let tries = 0; deal && !deal.after && !deal.last_of_game && tries < PATIENCE; tries++) {
    if (tries) await pause();
    deal = await read(`/api/matches/${deal.match}/live/${deal.spot.join("/")}`);
    if (mine !== turn) return;
  }
  if (deal?.after && !deal.last_of_game && (await player.open(deal.match, deal.after))) return;
  if (deal) shown.set(deal.match, deal.after);
  moveOn();
}

async function moveOn() {
  const mine = ++turn;
  while (mine === turn) {
    const lists = await read(`/api/live${location.search}`);
    if (!lists) return location.reload();
    for (const match of inOrder([...lists.playing, ...lists.finished])) {
      const spot = await startOf(match);
      if (mine !== turn) return;
      if (spot && (await player.open(match.id, spot))) return remember(match.id);
    }
    await pause();
  }
}

/** Those that have not been shown, as they come; then the others, the longest ago first. */
function inOrder(matches) {
  const ages = [...shown.keys()];
  return matches.sort((a, b) => ages.indexOf(a.id) - ages.indexOf(b.id));
}

async function startOf({ id, state }) {
  if (state !== "playing") return shown.get(id) ?? [1, 1];
  const now = await read(`/api/matches/${id}/live`);
  return now?.match.state === "finished" ? [1, 1] : now?.latest;
}

function remember(id) {
  shown.delete(id);
  shown.set(id, null);
  if (shown.size > REMEMBERED) shown.delete(shown.keys().next().value);
}

byId("another").onclick = moveOn;
player.play(true);
moveOn();
