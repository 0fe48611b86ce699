// What a player has sent to one table and has learnt there. It outlasts any one watch.

import { Cuts } from "./cuts.js";

/** @import * as api from "dealerd/api" */
/** @import { Store } from "../store.js" */

/**
 * A request, and the hand in which it was sent. The room chooses the ids of prompts and updates,
 * so those alone would let it play an old answer again.
 * @template Request
 * @typedef {{handNumber?: api.Int64, request: Request}} Sent
 */

/**
 * What a hand left the player with.
 * @typedef {{handNumber: api.Int64, chips: api.Int64}} OwnStack
 */

/**
 * @typedef {object} Presence
 * @property {api.Int64} [handNumber] The last hand that started.
 * @property {number} timeouts In a row.
 * @property {api.Int64} [timedOutId] The prompt of the last of them.
 * @property {boolean} excused
 * @property {boolean} excusedInHand
 */

const NOTED_METHODS = /^TableService\/(Act|ActInAdvance|Sit|SitIn|SitOut|Leave)$/;
const ACTIONS_KEPT = 256;
const TIMEOUTS_TO_SIT_OUT = 2;

/** @param {string} method */
export function isNoted(method) {
  return NOTED_METHODS.test(method);
}

/** All of it is in the store, so two of them for one table agree. */
export class TableMemory {
  #store;

  /**
   * @param {Store} store
   * @param {string} tableId
   * @param {string} playerId
   */
  constructor(store, tableId, playerId) {
    this.#store = store;
    this.tableId = tableId;
    this.playerId = playerId;
    this.cuts = new Cuts(store, tableId, playerId);
  }

  /** @returns {Sent<api.ActRequest>[]} */
  get actions() {
    return this.#store.read("actions", []);
  }

  /** @returns {Sent<api.ActInAdvanceRequest>[]} */
  get advanceActions() {
    return this.#store.read("advances", []);
  }

  /**
   * The latest receipt seen.
   * @returns {api.Receipt | null}
   */
  get head() {
    return this.#store.read("head", null);
  }

  set head(receipt) {
    this.#store.write("head", receipt);
  }

  /**
   * The first two receipts that were not of one history, which prove that to anybody.
   * @returns {api.Receipt[]}
   */
  get fork() {
    return this.#store.read("fork", []);
  }

  set fork(receipts) {
    this.#store.write("fork", receipts);
  }

  /** @returns {OwnStack | null} */
  get stack() {
    return this.#store.read("stack", null);
  }

  set stack(stack) {
    this.#store.write("stack", stack);
  }

  /**
   * The start of the last hand that was checked and not voided, since the player sat.
   * @returns {api.HandStarted | null}
   */
  get lastPlayed() {
    return this.#store.read("played", null);
  }

  set lastPlayed(started) {
    const { statement, commitment, pledge, ...terms } = started ?? {};
    this.#store.write("played", terms);
  }

  /**
   * Of the last bomb pot up to that hand, or 0 if that is not known.
   * @returns {number}
   */
  get bombPotButton() {
    return this.#store.read("bombPotButton", 0);
  }

  set bombPotButton(seat) {
    if (seat !== this.bombPotButton) {
      this.#store.write("bombPotButton", seat);
    }
  }

  /** Whether the player has given the table cause to decide for them in this hand (G6). */
  get isAway() {
    const { excusedInHand, timeouts } = this.#presence;
    return excusedInHand || timeouts >= TIMEOUTS_TO_SIT_OUT;
  }

  /**
   * The last prompt of that hand to which an answer may have been forgotten.
   * @param {api.Int64 | undefined} handNumber
   */
  lastForgottenPrompt(handNumber) {
    const { actions } = this;
    const isFull = actions.length === ACTIONS_KEPT && actions[0].handNumber === handNumber;
    return isFull ? actions[0].request.promptId : undefined;
  }

  /**
   * @param {string} method
   * @param {object} request
   */
  noteSent(method, request) {
    const { afterHand, promptId } = /** @type {api.LeaveRequest & api.ActRequest} */ (request);
    const sent = { handNumber: this.#presence.handNumber, request };
    const [, name] = method.split("/");
    if (name === "Act") {
      this.#store.write("actions", [...this.actions, sent].slice(-ACTIONS_KEPT));
      if (String(promptId) !== this.#presence.timedOutId) {
        const { excused, excusedInHand } = this.#presence;
        this.#change({ timeouts: 0, excusedInHand: excusedInHand && excused });
      }
    } else if (name === "ActInAdvance") {
      this.#store.write("advances", [...this.advanceActions, sent].slice(-ACTIONS_KEPT));
    } else if (name === "SitOut") {
      this.#change({ excused: true });
    } else if (name === "Leave" && !afterHand) {
      this.#change({ excused: true, excusedInHand: true });
    } else if (name === "SitIn" || name === "Sit") {
      this.#change({ excused: false, excusedInHand: this.isAway, timeouts: 0 });
    }
    if (name === "Sit") {
      this.stack = null;
      this.#store.write("played", null);
    }
  }

  /** @param {api.HandStarted} started */
  noteStart(started) {
    this.#change({ handNumber: started.number, excusedInHand: this.#presence.excused });
  }

  noteAnswer() {
    this.#change({ timeouts: 0 });
  }

  /** @param {api.Int64} promptId */
  noteTimeout(promptId, { counts = true } = {}) {
    this.#change({ timeouts: this.#presence.timeouts + Number(counts), timedOutId: promptId });
  }

  /** @returns {Presence} */
  get #presence() {
    return this.#store.read("presence", { timeouts: 0, excused: false, excusedInHand: false });
  }

  /** @param {Partial<Presence>} changes */
  #change(changes) {
    this.#store.write("presence", { ...this.#presence, ...changes });
  }
}
