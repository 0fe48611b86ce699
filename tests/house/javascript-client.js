// The JavaScript side of javascript_client.py.

import { setImmediate } from "node:timers/promises";
import { fromBase64 } from "../../libs/js/src/bytes.js";
import { recordsOf } from "../../libs/js/src/checking/records.js";
import { Table } from "../../libs/js/src/index.js";
import { clientOf, skipShortWaits, streamBytes } from "../js/fake-room.js";

/** @import * as api from "dealerd/api" */
/** @import { Client, Verdict } from "../../libs/js/src/index.js" */

/**
 * One of these happens: a message comes, the player sends a request or seals a cut, or as named.
 * @typedef {object} Step
 * @property {api.TableMessage} [message]
 * @property {number} [atMs] The player's clock when the message comes.
 * @property {"TableService/Act"} [method] Or any other command.
 * @property {api.ActRequest} [request]
 * @property {api.Base64} [cut]
 * @property {string} [tableId] The cut's.
 * @property {boolean} [reload] A new client and table take over the storage.
 * @property {boolean} [crash] The same, but the old ones store nothing more.
 * @property {boolean} [trustNewKey] The player trusts the last verdict's key.
 * @property {number} [verdicts] The room waits until there are so many.
 * @property {object} [end] The stream's last message.
 */

/**
 * @typedef {object} Script
 * @property {{tableId?: string, tournamentId?: string}} watched
 * @property {string} playerId
 * @property {Step[]} steps
 * @property {Record<string, api.TableUpdate[]>} hands What `GetHand` gives.
 * @property {string[]} [dealerKeys]
 * @property {"subtle" | "Ed25519"} [lacks] What the browser has not.
 */

const STORAGE_QUOTA = 5_000_000;
/** A script plays far faster than a person, and a client remembers only its last 256 actions. */
const MOST_COMMANDS_AHEAD = 100;

skipShortWaits();

/** The hashes under way. A client sends its cuts after one, and nobody waits for that. */
const hashing = new Set();
const realDigest = crypto.subtle.digest.bind(crypto.subtle);
crypto.subtle.digest = (algorithm, data) => {
  const digest = realDigest(algorithm, data).finally(() => hashing.delete(digest));
  hashing.add(digest);
  return digest;
};

/** @param {Script} script */
export async function play(script) {
  const subtle = script.lacks === "subtle" ? undefined : crypto.subtle;
  const restore = [replace(crypto, "subtle", subtle)];
  if (script.lacks === "Ed25519") {
    const refuse = () => Promise.reject(new DOMException("no Ed25519", "NotSupportedError"));
    restore.push(replace(crypto.subtle, "importKey", refuse));
  }
  try {
    return await new Playing(script).run();
  } finally {
    for (const undo of restore) {
      undo();
    }
  }
}

class Playing {
  /** @type {(Verdict & {number?: string})[]} */
  verdicts = [];
  /** @type {[method: string, request: object][]} */
  requests = [];
  error = "";
  /** @type {string | null} */
  receiptsFile = null;

  #script;
  /** @type {Map<string, string>} */
  #stored = new Map();
  #onVerdict = () => {};
  /** @type {unknown} */
  #lastVerdict;
  #commands = 0;

  /** @param {Script} script */
  constructor(script) {
    this.#script = script;
  }

  async run() {
    while (this.#script.steps.length && !this.error) {
      await this.#load();
    }
    return this;
  }

  /** The life of one page. */
  async #load() {
    const { playerId, watched, dealerKeys } = this.#script;
    const page = { unload: new AbortController(), crashed: false };
    const stored = this.#stored;
    const storage = {
      getItem: (/** @type {string} */ key) => stored.get(key) ?? null,
      setItem(/** @type {string} */ key, /** @type {string} */ text) {
        if (text.length > STORAGE_QUOTA) {
          throw new DOMException("the storage is full", "QuotaExceededError");
        }
        stored.set(key, text);
      },
    };
    const client = clientOf(
      playerId,
      (method, request) => {
        this.requests.push([method, request]);
        const isWatch = method === "TableService/Watch";
        return isWatch ? new Response(this.#stream(client, page)) : this.#answer(method, request);
      },
      { storage, dealerKeys },
    );
    const table = new Table(client, watched);
    const watching = table.watch({
      signal: page.unload.signal,
      onHand: async ({ summary, verdict }) => {
        this.#lastVerdict = verdict;
        const given = await verdict;
        if (!page.crashed) {
          this.verdicts.push({ number: summary.number ?? "0", ...given });
          this.#onVerdict();
        }
      },
    });
    await watching.catch((error) => {
      this.error = String(error);
    });
    await Promise.all(hashing);
    await setImmediate();
    this.receiptsFile = table.receiptsFile();
  }

  /**
   * @param {string} method
   * @param {Record<string, unknown>} request
   */
  #answer(method, { number }) {
    if (method !== "HandService/GetHand") {
      return Response.json({});
    }
    const updates = this.#script.hands[String(number)];
    const refusal = { code: "not_found", message: "there is no such hand" };
    return updates ? Response.json({ updates }) : Response.json(refusal, { status: 404 });
  }

  /**
   * It takes a step only when the client has dealt with the last message.
   * @param {Client} client
   * @param {{unload: AbortController, crashed: boolean}} page
   */
  #stream(client, page) {
    /** @param {ReadableStreamDefaultController} stream */
    const pull = async (stream) => {
      const step = await this.#stepToMessage(client);
      if (step?.message) {
        const now = step.atMs ?? Date.now();
        Date.now = () => now;
        stream.enqueue(streamBytes([{ messages: [step.message] }], null));
      } else if (step?.end) {
        stream.enqueue(streamBytes([], step.end));
      } else {
        if (step?.crash) {
          page.crashed = true;
          this.#stored = new Map(this.#stored);
        }
        page.unload.abort();
        stream.close();
      }
    };
    return new ReadableStream({ pull }, { highWaterMark: 0 });
  }

  /**
   * Takes the player's steps, and gives the first that is not one.
   * @param {Client} client
   */
  async #stepToMessage(client) {
    while (true) {
      const step = this.#script.steps.shift();
      if (step?.method) {
        if (++this.#commands % MOST_COMMANDS_AHEAD === 0) {
          await this.#lastVerdict;
        }
        await client.command(step.method, step.request ?? {});
      } else if (step?.cut) {
        await seal(client, step.tableId ?? "", step.cut);
      } else if (step?.trustNewKey) {
        client.trustDealerKey(this.verdicts.at(-1)?.newKey ?? "");
      } else if (step?.verdicts) {
        await this.#awaitVerdicts(step.verdicts);
      } else {
        return step;
      }
    }
  }

  /** @param {number} count */
  async #awaitVerdicts(count) {
    while (this.verdicts.length < count) {
      await new Promise((resolve) => {
        this.#onVerdict = () => resolve(null);
      });
    }
  }
}

/**
 * @param {Client} client
 * @param {string} tableId
 * @param {api.Base64} cut
 */
function seal(client, tableId, cut) {
  const undo = replace(crypto, "getRandomValues", () => fromBase64(cut));
  const { cuts } = recordsOf(client).memoryOf(tableId, client.playerId);
  const sealing = crypto.subtle && cuts.seal();
  undo();
  return sealing;
}

/**
 * Hides a member that the object inherits. Gives the way to undo that.
 * @param {object} object
 * @param {string} name
 * @param {unknown} value
 */
function replace(object, name, value) {
  Object.defineProperty(object, name, { value, configurable: true });
  return () => Reflect.deleteProperty(object, name);
}
