// One test's controls in `dealerd sandbox`. docs/sandbox.md is their manual.

import { randomBytes, toBase64 } from "./bytes.js";
import { Client } from "./client.js";
import { postJson, urlOf } from "./transport/connect.js";
import { repeating } from "./waiting.js";

/** @import * as api from "dealerd/api" */
/** @import { ClientOptions } from "./client.js" */

const REQUEST_ID_BYTES = 15;

/**
 * A scope of a sandbox: fresh players and tables, and a clock that stands still. It is opened by
 * its first call. Players are known by names of your choice, and are made when first named.
 */
export class Sandbox {
  #baseUrl;
  /** @type {Promise<{scopeId: string}> | null} */
  #scope = null;

  /** @param {{baseUrl: string | URL}} options Where the sandbox's `web` is. */
  constructor({ baseUrl }) {
    if (!baseUrl) {
      throw new TypeError("a Sandbox needs a baseUrl");
    }
    this.#baseUrl = String(baseUrl).replace(/\/$/, "");
  }

  /**
   * Gives its id. By default it deals hold'em with a big blind of 10.
   * @param {api.TableConfig} [config]
   * @returns {Promise<string>}
   */
  async addTable(config = {}) {
    const gameId = config.games ? "mix" : "holdem";
    const request = { requestId: newRequestId(), config: { gameId, ...config } };
    return (await this.#callInScope("AddTable", request)).tableId;
  }

  /**
   * Gives its id.
   * @param {api.TournamentConfig} config
   * @returns {Promise<string>}
   */
  async addTournament(config) {
    const request = { requestId: newRequestId(), config: { gameId: "holdem", ...config } };
    return (await this.#callInScope("AddTournament", request)).tournamentId;
  }

  /**
   * A player's token. A new player gets `balance` in play money, by default 1,000,000.
   * @param {string} name
   * @param {{balance?: number | bigint | string}} [options]
   * @returns {Promise<string>}
   */
  async token(name, { balance } = {}) {
    return (await this.#callInScope("AddPlayer", { name, balance: balance?.toString() })).token;
  }

  /**
   * The same player, with a client.
   * @param {string} name
   * @param {Partial<ClientOptions> & {balance?: number | bigint | string}} [options]
   */
  async player(name, { balance, ...options } = {}) {
    const token = await this.token(name, { balance });
    return new Client({ ...options, baseUrl: this.#baseUrl, token });
  }

  /**
   * This seated player has the button in the next hand.
   * @param {string} tableId
   * @param {string} name
   */
  async setButton(tableId, name) {
    await this.#call("SetButton", { tableId, player: name });
  }

  /**
   * Names cards of the next hand.
   * @param {string} tableId
   * @param {Record<string, string>} hands By seated player, in the order in which they get them.
   * @param {string} [board]
   */
  async stackDeck(tableId, hands, board = "") {
    await this.#call("StackDeck", { tableId, hands, board });
  }

  /**
   * Ends the table's pause, and waits until the cards are dealt.
   * @param {string} tableId
   */
  async startHand(tableId) {
    await this.#call("StartHand", { tableId, requestId: newRequestId() });
  }

  /**
   * Gives the new time, once all that became due has happened.
   * @param {number} seconds
   */
  async advanceClock(seconds) {
    const request = { requestId: newRequestId(), seconds };
    return new Date((await this.#callInScope("AdvanceClock", request)).time);
  }

  /** Closes the scope's tables, and cancels its tournaments. */
  async close() {
    if (this.#scope) {
      await this.#callInScope("CloseScope", {});
      this.#scope = null;
    }
  }

  /**
   * @param {string} method
   * @param {object} request
   */
  async #callInScope(method, request) {
    this.#scope ??= this.#call("OpenScope", {}).then(
      ({ scopeId }) => ({ scopeId }),
      (error) => {
        this.#scope = null;
        throw error;
      },
    );
    return this.#call(method, { ...(await this.#scope), ...request });
  }

  /**
   * @param {string} method
   * @param {object} request
   * @returns {Promise<Record<string, string>>}
   */
  #call(method, request) {
    const url = urlOf(this.#baseUrl, `SandboxService/${method}`);
    return repeating(() => postJson(url, "", request));
  }
}

function newRequestId() {
  return toBase64(randomBytes(REQUEST_ID_BYTES));
}
