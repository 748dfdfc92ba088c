// One stream to one referee: proto/arena/v1/play.proto from the bot's side.

import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";

import { credentials, loadPackageDefinition, Metadata } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

const GREETING_MS = 5000;

const { PlayService } = loadPackageDefinition(
  loadSync("arena/v1/play.proto", {
    includeDirs: ["proto", "../../proto"].map((path) =>
      fileURLToPath(new URL(path, import.meta.url)),
    ),
    longs: Number, // Tables and turns are numbered below 2^53.
    enums: String,
    defaults: true,
  }),
).arena.v1;

const CHANNEL = {
  "grpc.keepalive_time_ms": 2000,
  "grpc.keepalive_timeout_ms": 2000,
  // After a reconnection, one frame may hold every open table in full.
  "grpc.max_receive_message_length": -1,
  // A shared pool would make a new stream wait out the back-off of the one before.
  "grpc.use_local_subchannel_pool": 1,
  "grpc.enable_http_proxy": 0,
};

export class Stream {
  /** The referee's latest greeting. */
  greeting;
  /** A promise of the status with which the stream ends. */
  ended;
  #call;
  #Player;
  // A new stream is sent every open table in full, so nothing here need outlive this one.
  #tables = new Map();

  constructor(address, { token, tls, hello, Player }) {
    this.address = address;
    this.#Player = Player;
    const metadata = new Metadata();
    metadata.set("authorization", `Bearer ${token}`);
    const client = new PlayService(
      address,
      tls ? credentials.createFromSecureContext(tls.context) : credentials.createInsecure(),
      tls?.name ? { ...CHANNEL, "grpc.ssl_target_name_override": tls.name } : CHANNEL,
    );
    const call = (this.#call = client.play(metadata));
    const patience = setTimeout(() => this.greeting || call.cancel(), GREETING_MS);

    call.on("data", (frame) => this.#read(frame));
    call.on("error", () => {}); // The status that follows says the same.
    this.ended = new Promise((resolve) => call.on("status", resolve)).finally(() => {
      clearTimeout(patience);
      client.close();
    });
    call.write({ hello });
  }

  leave() {
    this.#call.write({ leaving: true });
  }

  #read({ greeting, offers, faults, gameEnds, turns, matchEnds }) {
    if (greeting) {
      if (!this.greeting) console.error(`Connected to ${this.address} as ${greeting.bot}.`);
      this.greeting = greeting;
    }
    const readies = offers.map((offer) => this.#sitDown(offer));
    for (const { reason } of faults) console.error(`Fault: ${reason}`);
    for (const { table, game, seat } of gameEnds) {
      this.#tables.get(table)?.players.delete(`${game}/${seat}`);
    }
    const answers = turns.map((turn) => this.#answer(turn));
    for (const end of matchEnds) this.#standUp(end);
    // One frame for all: a message costs far more than an answer in it.
    if (readies.length || answers.length) this.#call.write({ readies, answers });
  }

  #sitDown(offer) {
    this.#tables.set(offer.table, { offer, players: new Map() });
    return { table: offer.table, nonce: randomBytes(16) };
  }

  #answer(turn) {
    const { offer, players } = this.#tables.get(turn.table);
    const key = `${turn.game}/${turn.seat}`;
    try {
      if (turn.fromStart || !players.has(key)) {
        players.set(key, new this.#Player(offer.rules, turn.seat));
      }
      const player = players.get(key);
      for (const event of turn.events.split(", ")) {
        const [seat, kind, ...words] = event.split(" ");
        player.see(Number(seat), kind, words);
      }
      return { turn: turn.id, move: player.move(turn.hand.split(" "), turn.legal, turn.bids) };
    } catch (error) {
      console.error(error);
      return { turn: turn.id, error: String(error) };
    }
  }

  #standUp({ table, finished, won, drawn, lost }) {
    const match = this.#tables.get(table)?.offer.match;
    this.#tables.delete(table);
    if (finished) console.error(`Match ${match}: won ${won}, drew ${drawn}, lost ${lost}.`);
  }
}
