// A game other than Pinochle: its own drawing, or else its text.

import { byId, make, update } from "./elements.js";

const WIDEST = 100; // Longer lines are prose or lists, and are wrapped.
const NOTHING = "The players are keeping their secrets, so there is nothing to see here. The replay shows everything, once the match has ended.";

// As an image, a drawing can run no script and load nothing.
const image = make("img", "drawing");
const broken = new Set();

const extent = (text) => text.split("\n").map((line) => line.length);

function textOf(part, scene) {
  if (!scene.text.trim()) return make("p", "nothing", NOTHING);
  // One size for all of the part, so that the text does not jump at each move.
  const sizes = part.scenes.map(({ text }) => extent(text.trimEnd()));
  const columns = sizes.flat().reduce((a, b) => Math.max(a, b));
  const rows = sizes.map((lines) => lines.reduce((sum, length) => sum + Math.max(1, Math.ceil(length / WIDEST)), 0));
  const wraps = columns > WIDEST || sizes.every((lines) => lines.length === 1);
  const text = make("pre", `position ${wraps ? "wrapped" : ""}`, scene.text.trimEnd());
  text.tabIndex = 0;
  text.style.setProperty("--columns", Math.min(columns, WIDEST));
  text.style.setProperty("--rows", Math.max(...rows));
  return text;
}

function seatOf(name, seat, { to_move: toMove, scores }) {
  return make(
    "li",
    toMove === seat ? "to-move" : "",
    make("small", "", `Seat ${seat}`),
    make("bdi", "", name),
    toMove === seat && make("span", "mark", "To move"),
    make("b", "number", `${scores[seat] ?? ""}`.replace("-", "−")),
  );
}

export function drawPicture(part, move) {
  const scene = part.scenes[move];
  const felt = byId("felt");
  delete felt.dataset.seats;
  const drawn = scene.svg && !broken.has(part.match);
  if (drawn) {
    image.onerror = () => image.isConnected && broken.add(part.match) && drawPicture(part, move);
    image.alt = scene.text || "The position";
    image.src = `data:image/svg+xml,${encodeURIComponent(scene.svg)}`;
  }
  const shown = drawn ? image : textOf(part, scene);
  update(felt, [shown, scene.verdict && make("p", "verdict", scene.verdict)].filter(Boolean));
  byId("where").textContent = `Game ${part.spot[0]} of ${part.games}, move ${part.first + move}`;
  byId("seats").replaceChildren(...part.names.map((name, seat) => seatOf(name, seat, scene)));
}
