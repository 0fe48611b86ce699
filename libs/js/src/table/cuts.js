// A player's cuts at one table, by "The protocol" in docs/fairness.md.

import { randomBytes, toBase64 } from "../bytes.js";
import { CUT_BYTES, hasCryptography, sealCut } from "../fairness/commitments.js";

/** @import * as api from "dealerd/api" */
/** @import { Client } from "../client.js" */
/** @import { OwnCut } from "../fairness/verifier.js" */

/**
 * Somewhere to keep text, as `sessionStorage` is.
 * @typedef {object} CutStorage
 * @property {(key: string) => string | null} getItem
 * @property {(key: string, value: string) => void} setItem
 */

/**
 * @typedef {object} Secrets
 * @property {{hash: api.Base64, cut: api.Base64}[]} sealed The cuts that no hand has taken yet.
 * @property {(OwnCut & {number: api.Int64, revealed: boolean}) | null} used The last one taken.
 */

// A seal may still be on its way when a hand starts, so the room can be a few behind.
const SEALS_KEPT = 4;

/** The secrets behind a player's sealed cuts. Each is revealed for one deck only. */
export class Cuts {
  #client;
  #storage;
  #storageKey;
  /** @type {Secrets} */
  #secrets = { sealed: [], used: null };

  /**
   * @param {Client} client
   * @param {string} tableId
   * @param {CutStorage} [storage]
   */
  constructor(client, tableId, storage) {
    this.tableId = tableId;
    this.#client = client;
    this.#storage = storage;
    this.#storageKey = `cuts/${tableId}/${client.playerId}`;
    const stored = storage?.getItem(this.#storageKey);
    if (stored) {
      this.#secrets = JSON.parse(stored);
    }
  }

  /** Makes a fresh cut, and gives its hash for the room to keep on file. */
  async seal() {
    if (!hasCryptography()) {
      return "";
    }
    const cut = randomBytes(CUT_BYTES);
    const hash = toBase64(await sealCut(this.tableId, this.#client.playerId, cut));
    const sealed = [...this.#secrets.sealed, { hash, cut: toBase64(cut) }];
    this.#save({ sealed: sealed.slice(-SEALS_KEPT) });
    return hash;
  }

  /** Files a seal with the room, unless there is one. */
  async ensureSealed() {
    if (!this.#secrets.sealed.length) {
      await this.#send({});
    }
  }

  /**
   * Reveals the cut that a hand's statement has sealed, and seals the next.
   * @param {api.HandStarted} started
   * @param {boolean} cutting Whether the hand still waits for cuts.
   */
  async enter({ number = "0", statement = {}, commitment = {} }, cutting) {
    const stated = statement.seats?.find((seat) => seat.playerId === this.#client.playerId);
    if (!stated) {
      return;
    }
    const { root = "" } = commitment;
    const own = this.#secrets.sealed.find((seal) => seal.hash === stated.sealedCut);
    if (own) {
      this.#save({
        sealed: this.#secrets.sealed.filter((seal) => seal !== own),
        used: { number, root, cut: own.cut, revealed: cutting },
      });
    }
    const { used } = this.#secrets;
    const reveal = cutting && used?.root === root;
    await this.#send(reveal ? { handNumber: number, cut: used.cut } : {});
  }

  /**
   * The cut that was revealed for a hand, which its deal has to answer for.
   * @param {api.Int64 | undefined} handNumber
   * @returns {OwnCut | null}
   */
  revealedFor(handNumber) {
    const { used } = this.#secrets;
    return used?.revealed && used.number === handNumber ? used : null;
  }

  /** @param {api.CutRequest} reveal */
  async #send(reveal) {
    const request = { ...reveal, tableId: this.tableId, nextSealedCut: await this.seal() };
    await this.#client.call("TableService/Cut", request);
  }

  /** @param {Partial<Secrets>} changes */
  #save(changes) {
    this.#secrets = { ...this.#secrets, ...changes };
    this.#storage?.setItem(this.#storageKey, JSON.stringify(this.#secrets));
  }
}
