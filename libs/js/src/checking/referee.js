// Sees to it that each hand of a watch gets its verdict, in the order of the hands.

import { readMessage } from "../messages/reader.js";
import { eventsOf, seenBy } from "../messages/updates.js";
import { checkHand, describeError, uncheckedHand } from "./check.js";
import { recordsOf } from "./records.js";
import { endOf, endsInRewind, REWOUND, replaceUpdates } from "./seen-hand.js";
import { Witness } from "./witness.js";

/** @import * as api from "dealerd/api" */
/** @import { Client } from "../client.js" */
/** @import { Verdict } from "./check.js" */
/** @import { SeenHand } from "./seen-hand.js" */
/** @import { Notes } from "./witness.js" */

/** @typedef {{hand: SeenHand, verdict: Promise<Verdict>}} Judged */

/** A hand that is owed a verdict stays in the store until it has one. */
export class Referee {
  #client;
  #records;
  #store;
  #onMissed;
  /** @type {Witness | null} */
  #witness = null;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #resumed = false;
  #snapshots = 0;

  /**
   * @param {Client} client
   * @param {string} watched Names the table or the tournament.
   * @param {(judged: Judged) => void} onMissed Takes each hand whose end did not come by update.
   */
  constructor(client, watched, onMissed) {
    this.#client = client;
    this.#records = recordsOf(client);
    this.#store = this.#records.store.within("watch", watched, client.playerId);
    this.#onMissed = onMissed;
  }

  /** The one in play. */
  get hand() {
    return this.#witness?.hand ?? null;
  }

  /** Takes up what a watch before a reload has left. */
  resume() {
    if (this.#resumed) {
      return;
    }
    this.#resumed = true;
    const left = this.#store.read("notes", /** @type {[string, Notes] | null} */ (null));
    if (left) {
      const [tableId, notes] = left;
      this.#witness = new Witness(this.#memoryOf(tableId), notes);
    }
    for (const hand of this.#unjudged()) {
      this.#judgeMissed(hand);
    }
  }

  /**
   * @param {api.TableSnapshot} snapshot
   * @param {string} tableId
   */
  takeSnapshot(snapshot, tableId) {
    this.#snapshots++;
    if (this.#witness?.memory.tableId !== tableId) {
      this.recover();
      this.#forgetStack();
      this.#witness = new Witness(this.#memoryOf(tableId));
    }
    this.#recover(this.#witness.takeSnapshot(snapshot));
    this.#save();
  }

  /**
   * Notes an update before anything is shown of it. Gives the hands that it ends.
   * @param {api.TableUpdate} update
   * @returns {Judged[]}
   */
  takeUpdate(update) {
    const judged = [];
    try {
      for (const hand of this.#witness?.takeUpdate(update) ?? []) {
        this.#keep(hand);
        judged.push({ hand, verdict: this.#inTurn(() => this.#check(hand)) });
      }
      this.#save();
    } catch (error) {
      // The room can fill the storage with the rest of the update.
      for (const each of judged) {
        this.#onMissed(each);
      }
      throw error;
    }
    if (eventsOf([update], "playerLeft").some((left) => left.playerId === this.#client.playerId)) {
      this.#forgetStack();
    }
    return judged;
  }

  /** The end of the hand in play will not come on this stream. */
  recover() {
    this.#recover(this.#witness?.abandon());
    this.#save();
  }

  /**
   * The stream has no table now. The player may be out of the tournament, or the table may be slow
   * to answer, and only in the first case is the hand to be had.
   */
  recoverIfOver() {
    const { hand } = this;
    const snapshots = this.#snapshots;
    const stillHeld = () => this.hand === hand && this.#snapshots === snapshots;
    if (hand && isOwedVerdict(hand)) {
      const fetching = this.#fetch(hand);
      fetching.then(() => stillHeld() && this.recover()).catch(tryAgainLater);
    }
  }

  /** @param {unknown} error What has ended the watch. */
  giveUp(error) {
    const hand = this.#witness?.abandon();
    if (hand && isOwedVerdict(hand)) {
      const why = `the watch ended before the hand did: ${describeError(error)}`;
      this.#onMissed({ hand, verdict: this.#inTurn(() => uncheckedHand(hand, why)) });
    }
    this.#save();
  }

  /** Waits for the verdicts that are under way. */
  async settle() {
    await this.#queue;
  }

  /** @param {SeenHand | null | undefined} hand */
  #recover(hand) {
    if (hand && isOwedVerdict(hand)) {
      this.#keep(hand);
      this.#judgeMissed(hand);
    }
  }

  /** @param {SeenHand} hand */
  #judgeMissed(hand) {
    this.#inTurn(async () => {
      const verdict = await this.#fetchAndCheck(hand);
      this.#onMissed({ hand, verdict: Promise.resolve(verdict) });
    });
  }

  /** @param {SeenHand} hand */
  async #fetchAndCheck(hand) {
    try {
      if (!endOf(hand)) {
        const updates = await this.#fetch(hand);
        if (endsInRewind(updates)) {
          hand.updates = updates;
          this.#release(hand);
          return uncheckedHand(hand, REWOUND);
        }
        replaceUpdates(hand, updates);
      }
    } catch (error) {
      this.#release(hand);
      const why = "the end of the hand was missed, and cannot be fetched";
      return uncheckedHand(hand, `${why}: ${describeError(error)}`);
    }
    return this.#check(hand);
  }

  /** @param {SeenHand} hand */
  async #fetch({ tableId, playerId, started: { number } }) {
    const answer = await this.#client.call("HandService/GetHand", { tableId, number });
    /** @type {api.GetHandResponse} */
    const { updates = [] } = readMessage("GetHandResponse", answer);
    return updates.map((update) => seenBy(update, playerId));
  }

  /** @param {SeenHand} hand */
  async #check(hand) {
    const verdict = await checkHand(hand, this.#memoryOf(hand.tableId), this.#records.keys);
    this.#release(hand);
    return verdict;
  }

  /** The player has left the table, so their stack there starts afresh. */
  #forgetStack() {
    const memory = this.#witness?.memory;
    if (memory) {
      this.#inTurn(() => {
        memory.stack = null;
      });
    }
  }

  /**
   * @template Result
   * @param {() => Result | Promise<Result>} work
   */
  #inTurn(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(tryAgainLater);
    return done;
  }

  #save() {
    if (this.#witness) {
      const { memory, notes } = this.#witness;
      const hand = notes.hand && isOwedVerdict(notes.hand) ? notes.hand : null;
      this.#store.write("notes", [memory.tableId, { ...notes, hand }]);
    }
  }

  /** @returns {SeenHand[]} */
  #unjudged() {
    return this.#store.read("unjudged", []);
  }

  /** @param {SeenHand} hand */
  #keep(hand) {
    if (isOwedVerdict(hand)) {
      this.#setUnjudged([...this.#unjudged(), hand]);
    }
  }

  /** @param {SeenHand} hand */
  #release({ tableId, started }) {
    const others = this.#unjudged().filter(
      (hand) => hand.tableId !== tableId || hand.started.number !== started.number,
    );
    this.#setUnjudged(others);
  }

  /** @param {SeenHand[]} hands */
  #setUnjudged(hands) {
    try {
      this.#store.write("unjudged", hands);
    } catch {
      // The list is only for a reload, and a storage that is full must not cost a verdict.
    }
  }

  /** @param {string} tableId */
  #memoryOf(tableId) {
    return this.#records.memoryOf(tableId, this.#client.playerId);
  }
}

/** @param {SeenHand} hand */
function isOwedVerdict({ cut, faults }) {
  return Boolean(cut) || faults.length > 0;
}

/** The hand is still in the store, for the next heartbeat or the next watch. */
function tryAgainLater() {}
