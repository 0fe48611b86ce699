// The JavaScript side of test_reducers.py.

import { Table } from "../../libs/js/src/index.js";
import { clientOf, streamBytes } from "./fake-room.js";

/** @import * as api from "dealerd/api" */

/**
 * Sends a `Table` these messages, and gives what it has after each.
 * @param {string} playerId
 * @param {api.TableMessage[]} messages
 */
export async function reduce(playerId, messages) {
  const stream = streamBytes(messages.map((message) => ({ messages: [message] })));
  const client = clientOf(playerId, (method) =>
    method === "TableService/Watch" ? new Response(stream) : Response.json({}),
  );
  const table = new Table(client, { tableId: "memory" });
  /** @type {unknown[]} */
  const states = [];
  await table.watch({ onChange: () => states.push(describe(table)) });
  return states;
}

/**
 * A copy as plain JSON. It has every field of the state, so none can go uncompared.
 * @param {Table} table
 */
function describe({ state, cards, prompt, preferences, advanceAction, handUpdates }) {
  const sequences = handUpdates.map((update) => Number(update.sequence));
  const own = { cards, prompt, preferences, advanceAction, handUpdates: sequences };
  return JSON.parse(JSON.stringify({ ...state, ...own }, plainValue));
}

/**
 * @param {string} key
 * @param {unknown} value
 */
function plainValue(key, value) {
  if (value instanceof Map) {
    return Object.fromEntries(value);
  }
  if (key === "heldUntil" && typeof value === "string") {
    return Math.floor(Date.parse(value) / 1000);
  }
  return typeof value === "bigint" ? Number(value) : value;
}
