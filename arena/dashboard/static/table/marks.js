// The costliest moves of the visitor's own bots, once a review has judged the match.

import { byId, make } from "./elements.js";
import { read } from "./player.js";

const wordsOf = ({ played, better, points }) => `“${better}” was ${Math.round(points)} points better than “${played}”`;

/** Returns what to call after each move is drawn. A page with no place for marks asks for none. */
export async function loadMarks(match) {
  const found = byId("review") && (await read(`/api/matches/${match}/marks`));
  if (!found?.marks.length) return () => {};
  const ticks = Object.assign(make("datalist", ""), { id: "ticks" });
  byId("review").append(ticks);
  byId("review").hidden = false;
  byId("move").setAttribute("list", ticks.id);

  return ([game, deal], move) => {
    const inGame = found.marks.filter((mark) => mark.game === game);
    const inDeal = inGame.filter((mark) => mark.deal === deal);
    ticks.replaceChildren(...inDeal.map((mark) => new Option("", mark.move)));
    // Made again only for another game, so that a link keeps the focus during play.
    if (byId("marks").dataset.game !== `${game}`) {
      byId("marks").dataset.game = game;
      byId("marks").replaceChildren(...(inGame.length ? inGame.map(itemOf) : [make("li", "quiet", "None in this game.")]));
    }
    const here = inDeal.find((mark) => mark.move === move);
    if (here) {
      const note = `Review: ${wordsOf(here)}`;
      byId("story").prepend(make("li", "fault", note));
      if (here.kind !== "fault") byId("caption").replaceChildren(make("span", "fault", note));
    }
  };
}

function itemOf(mark) {
  const { game, deal, move } = mark;
  const link = make("a", "", `Game ${game}, deal ${deal}, move ${move}`);
  link.href = `?game=${game}&deal=${deal}&move=${move}`;
  return make("li", "", link, make("span", "", wordsOf(mark)));
}
