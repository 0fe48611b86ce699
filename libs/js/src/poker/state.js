// The chips and cards of a hand in play.

import { deckOf } from "./cards.js";
import { keptOf } from "./chips.js";
import { refuseUnless } from "./errors.js";
import { leftOf } from "./setup.js";

/** @import { Card } from "./cards.js" */
/** @import { Phase } from "./declarations.js" */
/** @import { Event } from "./events.js" */
/** @import { HandSetup } from "./setup.js" */

/**
 * How many boards a game declares (P6). A second run is none of them.
 * @param {{phases: Phase[]}} game
 */
export function boardCount({ phases }) {
  const counts = phases.map((phase) =>
    phase.kind === "deal" && phase.board ? (phase.boardNumber ?? 0) + 1 : 0,
  );
  return Math.max(0, ...counts);
}

/** One seat's part in a hand. */
export class Player {
  /**
   * Oldest first. A folded player's are in the muck too, and stay here to be shown.
   * @type {Card[]}
   */
  cards = [];
  /**
   * For each card, whether it lies face up.
   * @type {boolean[]}
   */
  up = [];
  wager = 0n;
  /** Antes and the wagers of finished rounds (P2). */
  paid = 0n;
  folded = false;
  shown = false;
  mucked = false;

  /**
   * @param {number} seat
   * @param {bigint} chips
   * @param {{handCap: number}} rules
   */
  constructor(seat, chips, rules) {
    this.seat = seat;
    /** The chips above the hand's cap (C5). They rejoin `stack` when the hand is over. */
    this.kept = keptOf(rules, chips);
    /** The chips that it can still put in. With none it is all-in. */
    this.stack = chips - this.kept;
  }

  /** All that is in front of the player. This is the `stack` of an event. */
  get chips() {
    return this.stack + this.kept;
  }

  get upcards() {
    return this.cards.filter((_, index) => this.up[index]);
  }

  get downcards() {
    return this.cards.filter((_, index) => !this.up[index]);
  }

  /**
   * @param {Card[]} cards
   * @param {boolean[]} up
   */
  take(cards, up = cards.map(() => false)) {
    this.cards.push(...cards);
    this.up.push(...up);
  }

  /** @param {Card[]} cards */
  giveUp(cards) {
    for (const card of cards) {
      const index = this.#indexOfDowncard(card);
      this.cards.splice(index, 1);
      this.up.splice(index, 1);
    }
  }

  /** @param {Card[]} cards */
  expose(cards) {
    for (const card of cards) {
      this.up[this.#indexOfDowncard(card)] = true;
    }
  }

  /** @param {Card} card */
  #indexOfDowncard(card) {
    const found = this.cards.findIndex((held, index) => held === card && !this.up[index]);
    if (found < 0) {
      throw new Error(`seat ${this.seat} had a card renamed after it was chosen`);
    }
    return found;
  }
}

/** All of a hand's state that outlasts a phase. */
export class HandState {
  /**
   * What has happened since the last command.
   * @type {Event[]}
   */
  events = [];

  /** Every chip in the middle, without this round's wagers. */
  pot = 0n;
  deadMoney = 0n;
  /** False from a forced bet to the end of its round. */
  gathered = true;
  rake = 0n;

  deck = 0;
  position = 0;
  /** @type {Card[]} */
  burns = [];
  /** @type {Card[]} */
  muck = [];

  nextPhase = 0;
  /** The betting rounds begun since the cards were dealt. */
  rounds = 0;
  redeals = 0;
  firstBettor = 0;
  firstToShow = 0;
  run = 0;

  /** @param {HandSetup} setup */
  constructor(setup) {
    this.setup = setup;
    this.rules = setup.rules;
    const stacks = new Map(setup.stacks);
    const order = leftOf(setup.button, [...stacks.keys()]);
    /** In seat order (G3). */
    this.live = order.map((seat) => new Player(seat, stacks.get(seat) ?? 0n, this.rules));
    this.players = new Map(this.live.map((player) => [player.seat, player]));
    /** The stub. Where cards are unknown, every card that may be in it. */
    this.undealt = new Set(deckOf(setup.rules));
    this.deckSize = this.undealt.size;
    this.boardCount = boardCount(setup.rules) || 1;
    /**
     * A row for each board of each run.
     * @type {Card[][]}
     */
    this.boards = Array.from({ length: this.boardCount }, () => []);
  }

  /**
   * Which run and board a row of `boards` is.
   * @param {number} row
   */
  boardAt(row) {
    return { run: Math.floor(row / this.boardCount), boardNumber: row % this.boardCount };
  }

  get stubSize() {
    return this.deckSize - this.position;
  }

  get everyone() {
    return [...this.players.values()];
  }

  /** @param {number} seat */
  player(seat) {
    const player = this.players.get(seat);
    refuseUnless(player, `seat ${seat} is not dealt in`);
    return player;
  }

  /**
   * The live players clockwise, starting with `seat` or else the next on its left.
   * @param {number} seat
   */
  liveFrom(seat) {
    const seats = this.live.map((player) => player.seat).sort((one, other) => one - other);
    return leftOf(seat - 1, seats).map((other) => this.player(other));
  }

  /** @param {Event} event */
  emit(event) {
    this.events.push(event);
  }
}
