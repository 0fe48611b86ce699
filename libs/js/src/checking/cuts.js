// One player's cuts at one table.

import { randomBytes, toBase64 } from "../bytes.js";
import { CUT_BYTES, sealCut } from "../fairness/commitments.js";
import { isSame } from "../messages/reader.js";

/** @import * as api from "dealerd/api" */
/** @import { Store } from "../store.js" */

/**
 * One record, so that a cut is never stored as both sealed and bound.
 * @typedef {object} Secrets
 * @property {{hash: api.Base64, cut: api.Base64}[]} sealed The cuts that no hand has taken yet.
 * @property {{started: api.HandStarted, cut: api.Base64}} [bound] The last hand that took one, as
 *   it was before its cut was revealed.
 */

// A seal may still be on its way when a hand starts, so the room can be a few behind.
const SEALS_KEPT = 8;

/**
 * A clock may have been restarted between the two.
 * @param {api.HandStarted} one
 * @param {api.HandStarted} other
 */
export function isSameStart(one, other) {
  return isSame({ ...one, cutDeadline: undefined }, { ...other, cutDeadline: undefined });
}

/** The secrets behind the seals. Each is revealed for one start of one hand, and no other. */
export class Cuts {
  #store;
  #tableId;
  #playerId;

  /**
   * @param {Store} store
   * @param {string} tableId
   * @param {string} playerId
   */
  constructor(store, tableId, playerId) {
    this.#store = store;
    this.#tableId = tableId;
    this.#playerId = playerId;
  }

  get bound() {
    return this.#read().bound?.started;
  }

  /** Makes a fresh cut, and gives its hash for the room to keep on file. */
  async seal() {
    const cut = randomBytes(CUT_BYTES);
    const hash = toBase64(await sealCut(this.#tableId, this.#playerId, cut));
    const secrets = this.#read();
    secrets.sealed = [...secrets.sealed, { hash, cut: toBase64(cut) }].slice(-SEALS_KEPT);
    this.#store.write("cuts", secrets);
    return hash;
  }

  /**
   * The cut that this hand has sealed, if any. From now on it serves only this very start.
   * @param {api.HandStarted} started
   */
  cutFor(started) {
    const { sealed, bound } = this.#read();
    if (bound && bound.started.number === started.number) {
      return isSameStart(bound.started, started) ? bound.cut : "";
    }
    const stated = started.statement?.seats?.find((seat) => seat.playerId === this.#playerId);
    const own = sealed.find((seal) => seal.hash === stated?.sealedCut);
    if (!own) {
      return "";
    }
    const others = sealed.filter((seal) => seal !== own);
    this.#store.write("cuts", { sealed: others, bound: { started, cut: own.cut } });
    return own.cut;
  }

  /** @returns {Secrets} */
  #read() {
    return this.#store.read("cuts", { sealed: [] });
  }
}
