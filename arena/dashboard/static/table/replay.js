// A finished match with all hands open. The address follows the move, so it is always a link to it.

import { byId } from "./draw.js";
import { Player } from "./player.js";

const { id, games } = byId("match").dataset;
const player = new Player("replay", {
  onShow,
  onEnd: () => (player.deal.after ? open(player.deal.after) : player.play(false)),
  keys: {
    ArrowLeft: (event) => (event.shiftKey ? open(player.deal.before) : step(-1)),
    ArrowRight: (event) => (event.shiftKey ? open(player.deal.after) : step(1)),
    "[": () => openGame(player.deal.spot[0] - 1),
    "]": () => openGame(player.deal.spot[0] + 1),
  },
});
let addressTimer;

const open = (spot, move) => spot && player.open(id, spot, move);
const openGame = (game) => open([Math.max(1, Math.min(Math.round(game), games)), 1]);

function step(by) {
  player.play(false);
  if (by > 0 && player.atEnd) open(player.deal.after);
  else if (by < 0 && player.move === 0) open(player.deal.before, Infinity);
  else player.show(player.move + by);
}

function onShow() {
  const { spot: [game, deal], deals, scenes } = player.deal;
  Object.assign(byId("move"), { max: scenes.length - 1, value: player.move });
  if (player.move === 0 || document.activeElement !== byId("game")) byId("game").value = game;
  if (byId("deal").length !== deals) {
    byId("deal").replaceChildren(...Array.from({ length: deals }, (_, i) => new Option(i + 1)));
  }
  byId("deal").value = deal;
  byId("link").href = `?game=${game}&deal=${deal}&move=${player.move}`;
  // Browsers refuse a page that changes its address many times a second.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", byId("link").href), 350);
}

byId("back").onclick = () => step(-1);
byId("forward").onclick = () => step(1);
byId("move").oninput = (event) => player.show(Number(event.target.value));
byId("game").onchange = (event) => openGame(Number(event.target.value));
byId("deal").onchange = (event) => open([player.deal.spot[0], event.target.value]);

const query = new URLSearchParams(location.search);
const asked = (name, otherwise) => parseInt(query.get(name)) || otherwise;
player.play(false);
if (!(await open([asked("game", 1), asked("deal", 1)], asked("move", 0)))) {
  await open([1, 1]);
  byId("caption").textContent = "The match has no such deal, so here is its first.";
}
