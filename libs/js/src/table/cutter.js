// Seals and reveals a player's cuts at one table, by "The protocol" in docs/fairness.md.

import { recordsOf } from "../checking/records.js";
import { hasCryptography } from "../fairness/hashes.js";
import { Refused } from "../transport/refused.js";

/** @import * as api from "dealerd/api" */
/** @import { SeenHand } from "../checking/seen-hand.js" */
/** @import { Client } from "../client.js" */

/**
 * It waits for no answer. A cut that does not get through shows in the hand's verdict.
 *
 * The room keeps one seal for a player, who may have several clients. A client that sees another
 * cut for its player leaves the next seal to that one, unless the player acts here.
 */
export class Cutter {
  /** Whether the room has been sent a seal for the player's next hand. */
  hasSeal = false;

  #client;
  #cuts;
  /** Whether the latest hand has a seal of the player's whose cut is not known here. */
  #displaced = false;
  /** The player's seat, until it is known whether another client reveals that cut. Else 0. */
  #awaitedSeat = 0;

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
    const stated = started.statement?.seats?.find((each) => each.seat === seat);
    this.#displaced = !cut && Boolean(stated?.sealedCut);
    this.#awaitedSeat = this.#displaced ? seat : 0;
    if (seat && !this.#displaced) {
      this.#send(cut ? { handNumber: started.number, cut } : {});
    }
  }

  /**
   * A seal that nobody opens is from a closed tab or from lost storage, so none will follow it.
   * @param {api.Event} event
   */
  takeEvent({ deckCut, handEnded }) {
    if (this.#awaitedSeat && (deckCut || handEnded)) {
      this.hasSeal &&= Boolean(deckCut?.cuts?.some(({ seat }) => seat === this.#awaitedSeat));
      this.#awaitedSeat = 0;
    }
  }

  /** The player acts here, so the next hand is this client's to cut. */
  reclaim() {
    if (this.#displaced) {
      this.#send({});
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
