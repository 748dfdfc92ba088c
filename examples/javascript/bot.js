// The program: plays at ARENA_URL as the bot whose token is in ARENA_TOKEN.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

import { Connection } from "./connection.js";
import { Player } from "./player.js";

const TABLES = 16;

const addresses = process.env.ARENA_URL?.match(/[^,\s]+/g);
const token = process.env.ARENA_TOKEN?.trim();
if (!addresses || !token) {
  console.error("Set ARENA_URL to the arena's host:port, and ARENA_TOKEN to the bot's token.");
  process.exit(2);
}

// Ratings belong to a version, so each change of strategy gets a label of its own.
const strategy = readFileSync(new URL("player.js", import.meta.url), "utf8").replaceAll("\r", "");
const version = createHash("sha256").update(strategy).digest("hex").slice(0, 12);

const connection = new Connection({ addresses, token, hello: { version, tables: TABLES }, Player });

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, () => {
    if (connection.leaving) process.exit(130);
    if (signal === "SIGINT") console.error("Finishing the open matches. Ctrl-C again leaves now.");
    connection.leave();
  });
}

try {
  await connection.play();
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
