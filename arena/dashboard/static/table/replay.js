// A finished match with all hands open. The address follows the move, so it is always a link to it.

import { byId } from "./elements.js";
import { loadMarks } from "./marks.js";
import { Player } from "./player.js";

// A game with no deals comes in parts of so many moves, but is shown as one whole.
const { id, games, part } = byId("match").dataset;
const STRIDE = 10;
const player = new Player("replay", {
  onShow,
  onEnd: () => (player.deal.after ? open(player.deal.after) : player.play(false)),
  keys: {
    ArrowLeft: (event) => (event.shiftKey ? leap(-1) : step(-1)),
    ArrowRight: (event) => (event.shiftKey ? leap(1) : step(1)),
    "[": () => openGame(player.deal.spot[0] - 1),
    "]": () => openGame(player.deal.spot[0] + 1),
  },
});
let addressTimer;
const showMarks = await loadMarks(id);

const open = (spot, move) => spot && player.open(id, spot, move);
const openGame = (game) => open([Math.max(1, Math.min(Math.round(game), games)), 1]);

const moveNow = () => (player.deal.first ?? 0) + player.move;

/** In a game with no deals, whose first part also has the position before any move. */
function openMove(game, move) {
  const number = Math.max(1, Math.ceil(move / part));
  const within = number > 1 ? move - (number - 1) * part - 1 : move;
  const here = player.deal?.spot.join() === [game, number].join() && !player.loading;
  if (!here) return open([game, number], within);
  player.show(within);
  return true;
}

function leap(by) {
  const { spot, before, after, moves } = player.deal;
  if (part) openMove(spot[0], Math.min(moveNow() + by * STRIDE, moves));
  else open(by < 0 ? before : after);
}

function step(by) {
  player.play(false);
  if (by > 0 && player.atEnd) open(player.deal.after);
  else if (by < 0 && player.move === 0) open(player.deal.before, Infinity);
  else player.show(player.move + by);
}

function onShow() {
  const { spot: [game, deal], deals, scenes, moves } = player.deal;
  Object.assign(byId("move"), { max: moves ?? scenes.length - 1, value: moveNow() });
  if (player.move === 0 || document.activeElement !== byId("game")) byId("game").value = game;
  if (!part && byId("deal").length !== deals) {
    byId("deal").replaceChildren(...Array.from({ length: deals }, (_, i) => new Option(i + 1)));
  }
  if (!part) byId("deal").value = deal;
  byId("link").href = `?game=${game}${part ? "" : `&deal=${deal}`}&move=${moveNow()}`;
  showMarks(player.deal.spot, player.move);
  // Browsers refuse a page that changes its address many times a second.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", byId("link").href), 350);
}

byId("back").onclick = () => step(-1);
byId("forward").onclick = () => step(1);
byId("move").oninput = ({ target }) => (part ? openMove(player.deal.spot[0], Number(target.value)) : player.show(Number(target.value)));
byId("game").onchange = (event) => openGame(Number(event.target.value));
if (!part) byId("deal").onchange = (event) => open([player.deal.spot[0], event.target.value]);

const query = new URLSearchParams(location.search);
const asked = (name, otherwise) => parseInt(query.get(name)) || otherwise;
player.play(false);
const [game, move] = [asked("game", 1), asked("move", 0)];
if (!(await (part ? openMove(game, move) : open([game, asked("deal", 1)], move)))) {
  const { failure } = player;
  await open([1, 1]);
  byId("caption").textContent = failure || `The match has no such ${part ? "move" : "deal"}, so here is its first.`;
}
