// What a viewer may conclude about a deal.

import { hasCryptography } from "./commitments.js";
import { BadDeal } from "./errors.js";
import { eventsOf, verifyHand } from "./verifier.js";

/** @import * as api from "dealerd/api" */
/** @import { Client } from "../client.js" */
/** @import { OwnCut } from "./verifier.js" */

/**
 * Treat every status but "verified", one that you do not know included, as not verified.
 * @typedef {object} Verdict
 * @property {"verified" | "failed" | "uncut" | "unchecked"} status It is "uncut" if the cards
 *   check out but the player's cut took no part, and "unchecked" if the check could not be made.
 * @property {string} problem Why the deal is not verified, for people.
 * @property {number} cardsChecked
 * @property {boolean} ownCut Whether the player revealed a cut for a deal that checks out.
 */

/** Checks one viewer's hands, against the keys that the room lists for its dealer. */
export class DealChecker {
  #client;
  /** @type {api.Base64[]} */
  #dealerKeys = [];

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  /**
   * @param {api.TableUpdate[]} updates From the hand's start to its end.
   * @param {OwnCut | null} ownCut
   * @returns {Promise<Verdict>}
   */
  async check(updates, ownCut) {
    if (!hasCryptography()) {
      return notVerified("unchecked", "deals can be checked only over HTTPS");
    }
    const { playerId } = this.#client;
    try {
      const [started] = eventsOf(updates, "handStarted");
      const dealerKeys = await this.#keysFor(started?.commitment);
      const cardsChecked = await verifyHand(updates, playerId, dealerKeys, ownCut);
      // A room that drops our seal could stack the deck, and looks just like a slow connection.
      if (!ownCut && started.players?.some((player) => player.playerId === playerId)) {
        return { ...notVerified("uncut", "your cut was not used"), cardsChecked };
      }
      return { status: "verified", problem: "", cardsChecked, ownCut: Boolean(ownCut) };
    } catch (error) {
      // A TypeError is an update of the wrong shape, for which the room is to blame too.
      const failed = error instanceof BadDeal || error instanceof TypeError;
      const problem = error instanceof Error ? error.message : String(error);
      return notVerified(failed ? "failed" : "unchecked", problem);
    }
  }

  /**
   * The dealer's keys. They are asked for again when a deck names a new one.
   * @param {api.Commitment} commitment
   */
  async #keysFor({ publicKey = "" } = {}) {
    if (!this.#dealerKeys.includes(publicKey)) {
      const { keys = [] } = await this.#client.call("HandService/ListDealerKeys");
      this.#dealerKeys = keys.flatMap((key) => key.publicKey ?? []);
    }
    return this.#dealerKeys;
  }
}

/**
 * @param {Verdict["status"]} status
 * @param {string} problem
 * @returns {Verdict}
 */
function notVerified(status, problem) {
  return { status, problem, cardsChecked: 0, ownCut: false };
}
