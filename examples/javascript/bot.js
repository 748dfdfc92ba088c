// The program: plays at ARENA_URL as the bot whose token is in ARENA_TOKEN.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createSecureContext } from "node:tls";

import { Connection } from "./connection.js";
import { Player } from "./player.js";

const TABLES = 16;

const { ARENA_URL: url = "", ARENA_TLS_CA: caFile, ARENA_TLS_NAME: name } = process.env;
const addresses = url.replaceAll(/\w+:\/\//g, "").match(/[^,\s/]+/g);
const token = process.env.ARENA_TOKEN?.trim();
if (!addresses || !token) {
  console.error("Set ARENA_URL to the arena's host:port, and ARENA_TOKEN to the bot's token.");
  process.exit(2);
}

let tls;
if (/\b(grpc|http)s:\/\//i.test(url)) {
  try {
    // The file may hold the arena's own certificate, in place of a CA's.
    const trusted = caFile ? { ca: readFileSync(caFile), allowPartialTrustChain: true } : {};
    tls = { context: createSecureContext(trusted), name };
  } catch (error) {
    console.error(`Cannot read ARENA_TLS_CA: ${error.message}`);
    process.exit(1);
  }
}

// Ratings belong to a version, so each change of strategy gets a label of its own.
const strategy = readFileSync(new URL("player.js", import.meta.url), "utf8").replaceAll("\r", "");
const version = createHash("sha256").update(strategy).digest("hex").slice(0, 12);

const hello = { version, tables: TABLES };
const connection = new Connection({ addresses, token, tls, hello, Player });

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
