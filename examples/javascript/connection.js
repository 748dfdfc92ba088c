// Keeps one stream open to each of the arena's referees.

import { setTimeout as sleep } from "node:timers/promises";

import { status } from "@grpc/grpc-js";

import { Stream } from "./stream.js";

const RETRY_MS = 250;

// After any other status, trying again may work.
const REFUSALS = new Set([
  status.ABORTED,
  status.UNAUTHENTICATED,
  status.PERMISSION_DENIED,
  status.INVALID_ARGUMENT,
  status.RESOURCE_EXHAUSTED,
]);

export class Connection {
  leaving = false;
  #options;
  #known;
  #streams = new Set();
  #attempts = 0;
  #refusal;

  /** `options` has the first `addresses` to try, a `token`, any `tls`, a `hello` and a `Player`. */
  constructor(options) {
    this.#options = options;
    this.#known = new Set(options.addresses);
  }

  /** Plays until `leave` has taken effect. Throws if a referee refuses the bot. */
  async play() {
    while (!this.leaving || this.#streams.size) {
      if (!this.leaving) this.#missing().forEach((address) => this.#open(address));
      await sleep(RETRY_MS);
      if (this.#refusal) throw this.#refusal;
    }
  }

  /** Finishes the open matches, and takes no more. */
  leave() {
    this.leaving = true;
    this.#streams.forEach((stream) => stream.leave());
  }

  #missing() {
    const streams = [...this.#streams];
    if (!streams.length) {
      // One at a time: two addresses may lead to one referee, where the second stream would
      // replace the first.
      return [[...this.#known][this.#attempts++ % this.#known.size]];
    }
    const reached = streams.flatMap((stream) => [stream.address, stream.greeting?.referee]);
    const named = new Set(streams.flatMap((stream) => stream.greeting?.otherReferees ?? []));
    return [...named].filter((address) => !reached.includes(address));
  }

  async #open(address) {
    const stream = new Stream(address, this.#options);
    this.#known.add(address);
    this.#streams.add(stream);
    const { code, details } = await stream.ended;
    this.#streams.delete(stream);
    if (REFUSALS.has(code)) {
      this.#refusal = new Error(`Refused by ${address}: ${details}`);
    } else if (code !== status.OK && (stream.greeting || this.#attempts === 1)) {
      console.error(`No connection to ${address}: ${details}`);
    }
  }
}
