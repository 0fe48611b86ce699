// Seals and reveals a player's cuts at one table, by "The protocol" in docs/fairness.md.

import { recordsOf } from "../checking/records.js";
import { hasCryptography } from "../fairness/hashes.js";
import { Refused } from "../transport/refused.js";

/** @import * as api from "dealerd/api" */
/** @import { SeenHand } from "../checking/seen-hand.js" */
/** @import { Client } from "../client.js" */

/** It waits for no answer. A cut that does not get through shows in the hand's verdict. */
export class Cutter {
  /** Whether the room has been sent a seal for the player's next hand. */
  hasSeal = false;

  #client;
  #cuts;

  /**
   * @param {Client} client
   * @param {string} tableId
   */
  constructor(client, tableId) {
    this.tableId = tableId;
    this.#client = client;
    this.#cuts = recordsOf(client).memoryOf(tableId, client.playerId).cuts;
  }

  /** A fresh seal, which the caller sends. */
  async seal() {
    this.hasSeal = true;
    return hasCryptography() ? this.#cuts.seal() : undefined;
  }

  ensureSealed() {
    if (!this.hasSeal) {
      this.#send({});
    }
  }

  /**
   * Reveals the cut that a hand has bound, and seals the next.
   * @param {SeenHand} hand
   */
  enter({ seat, cut, started }) {
    if (seat) {
      this.#send(cut ? { handNumber: started.number, cut } : {});
    }
  }

  /** @param {api.CutRequest} reveal */
  async #send(reveal) {
    try {
      const nextSealedCut = await this.seal();
      if (nextSealedCut) {
        const request = { ...reveal, tableId: this.tableId, nextSealedCut };
        await this.#client.call("TableService/Cut", request);
      }
    } catch (error) {
      // The seal was refused along with the cut.
      if (reveal.cut && error instanceof Refused && !error.isRetryable) {
        this.#send({});
      }
    }
  }
}
