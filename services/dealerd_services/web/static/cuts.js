// The player's cuts at one table. They outlive a reload, and each serves one deck only.

import { call, fromBase64, randomBytes, toBase64 } from "./api.js";
import { canVerify, sealCut } from "./commitments.js";

const SEALS_KEPT = 4;

export class Cuts {
  constructor(tableId, playerId) {
    Object.assign(this, { tableId, playerId, key: `cuts/${tableId}/${playerId}` });
    Object.assign(this, { sealed: [], used: null }, JSON.parse(sessionStorage.getItem(this.key)));
  }

  save() {
    sessionStorage.setItem(this.key, JSON.stringify({ sealed: this.sealed, used: this.used }));
  }

  /** The hash of a fresh cut, for the room to keep on file. */
  async seal() {
    if (!canVerify()) return "";
    const cut = randomBytes(32);
    const hash = toBase64(await sealCut(this.tableId, this.playerId, cut));
    this.sealed = [...this.sealed, { hash, cut: toBase64(cut) }].slice(-SEALS_KEPT);
    this.save();
    return hash;
  }

  async putOnFile() {
    if (!this.sealed.length) await call("TableService/Cut", { tableId: this.tableId, nextSealedCut: await this.seal() });
  }

  /** Reveal the cut that a hand's statement has sealed, and seal the next. */
  async enter(started, cutting) {
    const stated = started.statement.seats.find((seat) => seat.playerId === this.playerId);
    if (!stated) return;
    const own = this.sealed.find((each) => each.hash === stated.sealedCut);
    if (own) {
      this.sealed = this.sealed.filter((each) => each !== own);
      this.used = { number: started.number, root: started.commitment.root, cut: own.cut, revealed: cutting };
      this.save();
    }
    const reveal = cutting && this.used?.root === started.commitment.root && { handNumber: started.number, cut: this.used.cut };
    await call("TableService/Cut", { tableId: this.tableId, ...reveal, nextSealedCut: await this.seal() });
  }

  /** What the hand has to answer for: the root that was cut, and the cut. */
  promiseOf(number) {
    const { used } = this;
    return used?.number === number && used.revealed ? { root: used.root, cut: fromBase64(used.cut) } : null;
  }
}
