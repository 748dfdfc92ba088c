// The strategy, for all seven games. To make the bot your own, change this file.
//
// A card is its rank and then its suit, as in "TH".

const SUITS = [..."SHDC"];
const RANKS = "789JQKTA";

/** One seat in one game. It is shown each event, and then asked for a move. */
export class Player {
  trump = "";
  trick = [];
  /** Who has bid highest so far. */
  bidder = null;

  constructor(rules, seat) {
    this.rules = rules;
    this.seat = seat;
  }

  /** The top of game.proto lists the kinds of event, and the words that follow each. */
  see(seat, kind, words) {
    if (kind === "deal") [this.bidder, this.trick] = [null, []];
    if (kind === "bid" || kind === "contract") this.bidder = seat;
    if (kind === "trump") this.trump = words[0];
    if (kind === "play") this.trick.push({ seat, card: words[0] });
    if (kind === "trick") this.trick = [];
  }

  move(hand, legal, bids) {
    const after = (verb) =>
      legal.filter((move) => move.startsWith(verb)).map((move) => move.slice(verb.length));
    const [cards, gifts, trumps, melds] = ["play ", "give ", "trump ", "meld "].map(after);

    if (cards.length) return `play ${this.play(cards)}`;
    if (gifts.length) return `give ${this.give(gifts)}`;
    if (trumps.length) return `trump ${best(trumps, (suit) => this.worth(hand, suit))}`;
    if (legal.includes("exchange")) return "exchange";
    if (melds.length) return `meld ${melds[0]}`;
    if (bids.length && this.dares(hand, bids[0].low)) return `bid ${bids[0].low}`;
    return legal[0]; // It never bids, claims or concedes.
  }

  /** Leads high, takes a trick as cheaply as it can, and otherwise throws low. */
  play(cards) {
    if (!this.trick.length) return best(cards, (card) => RANKS.indexOf(card[0]));
    const power = (card) => this.power(card, this.trick[0].card[1]);
    const winner = best(this.trick, ({ card }) => power(card));
    const better = cards.filter((card) => power(card) > power(winner.card));
    const choices = better.length && !this.isOurs(winner.seat) ? better : cards;
    return best(choices, (card) => -this.power(card));
  }

  /** The bidder is given the best cards, and gives back the worst. */
  give(cards) {
    const sign = this.bidder === this.seat ? -1 : 1;
    return best(cards, (card) => sign * this.power(card));
  }

  dares(hand, bid) {
    if (this.bidder !== null && this.isOurs(this.bidder)) return false;
    const allowed = (suit) => !this.rules.needsMarriage || holds(hand, [`K${suit}`, `Q${suit}`]);
    return SUITS.some((suit) => allowed(suit) && this.worth(hand, suit) >= bid);
  }

  /** A guess at what the side would score with this trump: single melds, and a share of tricks. */
  worth(hand, trump) {
    const { meldValues: melds, cardValues, copies } = this.rules;
    const around = (rank) => SUITS.map((suit) => rank + suit);
    const table = [
      [[..."ATKQJ"].map((rank) => rank + trump), melds.run[0] - melds.royalMarriage],
      ...SUITS.map((suit) => [
        [`K${suit}`, `Q${suit}`],
        suit === trump ? melds.royalMarriage : melds.marriage,
      ]),
      [around("A"), melds.acesAround[0]],
      [around("K"), melds.kingsAround[0]],
      [around("Q"), melds.queensAround[0]],
      [around("J"), melds.jacksAround[0]],
      [["QS", "JD"], melds.pinochle[0]],
    ];
    const meld = sum(table.filter(([cards]) => holds(hand, cards)).map(([, points]) => points));
    const { lastTrick, ...ranks } = cardValues;
    const atStake = SUITS.length * copies * sum(Object.values(ranks)) + lastTrick;
    const strong = hand.filter(([rank, suit]) => suit === trump || rank === "A").length;
    return meld + atStake * (0.25 + strong / hand.length);
  }

  /** Any trump is above any card of the suit led, and that above the rest. */
  power([rank, suit], led) {
    const level = suit === this.trump ? 2 : suit === led ? 1 : 0;
    return level * RANKS.length + RANKS.indexOf(rank);
  }

  isOurs(seat) {
    return seat % this.rules.sides === this.seat % this.rules.sides;
  }
}

/** Of equals, the first: which is also how a trick is won. */
function best(items, score) {
  return items.reduce((leader, item) => (score(item) > score(leader) ? item : leader));
}

function holds(hand, cards) {
  return cards.every((card) => hand.includes(card));
}

function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}
