// Draws a scene as the server describes it. Names only ever become text nodes.

import { byId, make, update } from "./elements.js";
import { drawPicture } from "./picture.js";

const SVG = "http://www.w3.org/2000/svg";
const RANKS = { A: "ace", T: "ten", K: "king", Q: "queen", J: "jack" };
const SUITS = { S: "spades", H: "hearts", D: "diamonds", C: "clubs" };

function picture(symbol, classes, label) {
  const svg = document.createElementNS(SVG, "svg");
  svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `#${symbol}`);
  svg.setAttribute("class", classes);
  svg.setAttribute("role", label ? "img" : "presentation");
  if (label) svg.setAttribute("aria-label", label);
  return svg;
}

function card(code, classes = "") {
  const label = code && `${RANKS[code[0]] ?? code[0]} of ${SUITS[code[1]]}`;
  return picture(`card-${code ?? "back"}`, `card ${classes}`, label);
}

function seatOf(deal, scene, number) {
  const seat = scene.seats[number];
  const chair = deal.chairs[number];
  const cards = seat.hand.map((code, place) => card(code, seat.raised.includes(place) ? "raised" : ""));
  const plate = make(
    "div",
    `plate ${scene.moved === number ? "moved" : ""}`,
    make("small", "", chair),
    make("bdi", "", deal.names[number]),
    ...seat.marks.map((mark) => make("span", "mark", mark)),
  );
  const melds = make("div", "melds", ...seat.melds.map((meld) => make("span", "", meld)));
  return make("div", `seat ${chair.toLowerCase()}`, plate, make("div", "hand", ...cards), melds);
}

function trickOf(deal, scene, before) {
  const cards = scene.seats.map(({ played }, number) => {
    const fresh = before && scene.moved === number && before.seats[number].hand.length > scene.seats[number].hand.length;
    const classes = `played ${deal.chairs[number].toLowerCase()} ${fresh ? "fresh" : ""}`;
    const taken = scene.taker === number && make("span", "mark", "Takes it");
    return played && make("div", classes, card(played), taken);
  });
  return make("div", "trick", ...cards);
}

function factsOf(scene) {
  const { trump, bid } = scene;
  return make(
    "div",
    "facts",
    trump && make("div", "fact", make("small", "", "Trump"), picture(`suit-${trump}`, `suit ${SUITS[trump]}`, SUITS[trump])),
    bid && make("div", "fact", make("small", "", "Bid"), make("b", "", `${bid}`)),
  );
}

function talonOf({ talon, turned }) {
  return talon && make("div", "talon", card(turned, "turned"), card(null), make("span", "mark", `${talon} to draw`));
}

function sideOf(name, { meld, tricks, score }) {
  const numbers = [meld, tricks, score].map((number) => make("td", "number", `${number}`));
  return make("tr", "", make("th", "", make("bdi", "", name)), ...numbers);
}

/** A game is counted once its end has been shown. */
function tallyOf({ tally }, { verdict }) {
  const each = tally.map(({ bot, before, after }) => make("span", "", make("bdi", "", bot), " ", make("b", "", `${verdict ? after : before}`)));
  return [make("span", "quiet", "Games won"), ...each];
}

function told({ fault, lines, verdict }) {
  return [
    fault && make("li", "fault", fault),
    ...lines.map((line) => make("li", "", line)),
    verdict && make("li", "ending", verdict),
  ].filter(Boolean);
}

function drawCards(deal, move) {
  const scene = deal.scenes[move];
  const [game, number] = deal.spot;
  byId("felt").dataset.seats = deal.chairs.length;
  const parts = [
    ...scene.seats.map((_, seat) => seatOf(deal, scene, seat)),
    trickOf(deal, scene, deal.scenes[move - 1]),
    factsOf(scene),
    talonOf(scene),
    scene.verdict && make("p", "verdict", scene.verdict),
  ];
  update(byId("felt"), parts.filter(Boolean));
  byId("where").textContent = `Game ${game} of ${deal.games}, deal ${number}`;
  byId("count").textContent = `Move ${move} of ${deal.scenes.length - 1}`;
  byId("target").textContent = `To ${deal.target}`;
  byId("sides").replaceChildren(...scene.sides.map((side, i) => sideOf(deal.sides[i], side)));
}

/** `deal` is one of Pinochle, or a saved part of another game. */
export function draw(deal, move) {
  const scene = deal.scenes[move];
  const cards = "chairs" in deal;
  byId("felt").classList.toggle("board", !cards);
  byId("points").hidden = byId("count").hidden = !cards;
  byId("seats").hidden = cards;
  (cards ? drawCards : drawPicture)(deal, move);
  byId("tally").replaceChildren(...tallyOf(deal, scene));
  byId("caption").textContent = scene.fault ?? scene.headline;
  byId("caption").classList.toggle("fault", Boolean(scene.fault));
  const tag = deal.over ? make("span", "tag", "Finished") : make("span", "tag live", "Live");
  byId("title").replaceChildren(tag, ` ${deal.title}`);
  const story = [...(deal.earlier ?? []), ...deal.scenes.slice(0, move + 1)];
  byId("story").replaceChildren(...story.flatMap(told).reverse());
  byId("stage").hidden = false;
  byId("waiting").hidden = true;
}
