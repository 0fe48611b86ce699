// The JavaScript side of test_new_terms.py.

import { Table } from "../../libs/js/src/index.js";
import { clientOf, streamBytes } from "./fake-room.js";

export { reduce } from "./reducers.js";

/** @import * as api from "dealerd/api" */

/**
 * Sends a `Table` these messages and sits in. Gives what it told, and what it sent.
 * @param {string} playerId
 * @param {api.TableMessage[]} messages
 */
export async function agree(playerId, messages) {
  const stream = streamBytes(messages.map((message) => ({ messages: [message] })));
  /** @type {unknown[]} */
  const seen = [];
  const client = clientOf(playerId, (method, request) => {
    if (method === "TableService/SitIn") {
      seen.push(request.seenSequence);
    }
    return method === "TableService/Watch" ? new Response(stream) : Response.json({});
  });
  const table = new Table(client, { tableId: "memory" });
  /** @type {unknown[]} */
  const told = [];
  await table.watch({ onNewTerms: ({ changes = [] }) => told.push(changes.map(({ key }) => key)) });
  await table.sitIn();
  await table.sitIn({ seenSequence: 3n });
  return { told, seen };
}
