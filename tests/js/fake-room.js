// What it takes to stand in for a room's `web` service, by way of `fetch`.

import { concat, toUtf8, u32 } from "../../libs/js/src/bytes.js";
import { Client } from "../../libs/js/src/index.js";

/** @import { ClientOptions } from "../../libs/js/src/index.js" */

/** The waits between attempts are shorter than 5 seconds. From now on they take no time. */
export function skipShortWaits() {
  const realSetTimeout = setTimeout;
  const hurried = (/** @type {() => void} */ work, ms = 0) =>
    realSetTimeout(work, ms < 5000 ? 0 : ms);
  Object.assign(globalThis, { setTimeout: hurried });
}

/**
 * A client whose calls all go to this function, and none to the network.
 * @param {string} playerId
 * @param {(method: string, request: Record<string, unknown>) => Response} answer
 * @param {Partial<ClientOptions>} [options]
 */
export function clientOf(playerId, answer, options) {
  globalThis.fetch = async (url, { body } = {}) => {
    const [, method] = String(url).split("/dealerd.api.v1.");
    const json = body instanceof Uint8Array ? Buffer.from(body.subarray(5)) : body;
    return answer(method, JSON.parse(String(json)));
  };
  const claims = Buffer.from(JSON.stringify({ sub: playerId })).toString("base64url");
  return new Client({ baseUrl: "http://localhost", token: `e30.${claims}.`, ...options });
}

/**
 * A stream's bytes.
 * @param {object[]} messages
 * @param {object | null} end Its last message. Without one, it breaks off.
 */
export function streamBytes(messages, end = {}) {
  const envelopes = messages.map((message) => envelope(0, message));
  return concat(...envelopes, end ? envelope(2, end) : new Uint8Array());
}

/**
 * @param {number} flags
 * @param {object} message
 */
function envelope(flags, message) {
  const json = toUtf8(JSON.stringify(message));
  return concat(Uint8Array.of(flags), u32(json.length), json);
}
