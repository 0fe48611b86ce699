// How much may be bet: no-limit and pot-limit (B6-B9), and fixed limit (B10-B12, U2, U4).

import { known, rankOf } from "./cards.js";
import { max, min, sum } from "./chips.js";

/** @import { Bet } from "./declarations.js" */
/** @import { HandState, Player } from "./state.js" */

/**
 * The sizes of one round's bets.
 * @typedef {object} Sizing
 * @property {(player: Player, high: bigint) => [smallest: bigint, largest: bigint] | null} range
 *   What a player who can beat `high` may raise to.
 * @property {(high: bigint, wager: bigint, active: number) => void} lift
 *   Notes a bet or raise from `high` to `wager`, made while `active` players had chips.
 * @property {(player: Player, high: bigint) => void} acted Notes that a player has had a turn.
 */

/** @implements {Sizing} */
export class NoOrPotLimit {
  #state;
  #step;
  #unposted;
  /** @type {Map<Player, bigint>} */
  #highAtLastTurn = new Map();

  /**
   * @param {HandState} state
   * @param {bigint} blind
   */
  constructor(state, blind) {
    this.#state = state;
    this.#step = max(blind, state.rules.minBet || state.rules.bigBlind); // B6, F9
    this.#unposted = blind ? unpostedBlinds(state) : 0n;
  }

  /** @type {Sizing["range"]} */
  range(player, high) {
    const before = this.#highAtLastTurn.get(player);
    if (before !== undefined && high - before < this.#step) {
      return null; // B8
    }
    const allIn = player.wager + player.stack;
    const smallest = min(high + this.#step, allIn); // B7
    if (this.#state.rules.limit === "nl") {
      return [smallest, allIn];
    }
    const wagers = sum(this.#state.everyone.map((other) => other.wager));
    const pot = this.#state.pot + wagers + this.#unposted;
    const potRaise = high + pot + (high - player.wager); // B9
    return [smallest, max(smallest, min(allIn, potRaise))];
  }

  /** @type {Sizing["lift"]} */
  lift(high, wager) {
    this.#step = max(this.#step, wager - high);
  }

  /** @type {Sizing["acted"]} */
  acted(player, high) {
    this.#highAtLastTurn.set(player, high);
  }
}

/** @implements {Sizing} */
export class FixedLimit {
  #unit;
  #largestUnit;
  #level;
  #incomplete;
  #cap;
  #uncaps;
  #counted = 0;
  #capped = false;
  /** @type {Set<Player>} */
  #actedSinceCounted = new Set();

  /**
   * @param {HandState} state
   * @param {Bet} phase
   * @param {{blind: bigint, bringIn: bigint, active: number}} start
   */
  constructor(state, phase, { blind, bringIn, active }) {
    const { rules } = state;
    this.#unit = phase.big ? rules.bigBet : rules.smallBet;
    this.#largestUnit = allowsBigBet(state, phase) ? rules.bigBet : this.#unit;
    this.#level = blind;
    this.#incomplete = bringIn > 0n;
    this.#cap = rules.cap;
    this.#uncaps = rules.uncapHeadsUp && (state.setup.lastTwo || !rules.tournament);
    if (blind) {
      this.#count(active);
    }
  }

  /** @type {Sizing["range"]} */
  range(player) {
    if (this.#capped || this.#actedSinceCounted.has(player)) {
      return null; // B12, B11
    }
    const allIn = player.wager + player.stack;
    return [min(allIn, this.#level + this.#unit), min(allIn, this.#level + this.#largestUnit)];
  }

  /** @type {Sizing["lift"]} */
  lift(_high, wager, active) {
    const excess = wager - this.#level;
    if (excess < this.#unit && (this.#incomplete || 2n * excess < this.#unit)) {
      return; // U2, B11
    }
    if (excess === this.#largestUnit) {
      this.#unit = excess; // U4
    }
    this.#level = wager;
    this.#incomplete = false;
    this.#count(active);
  }

  /** @type {Sizing["acted"]} */
  acted(player) {
    this.#actedSinceCounted.add(player);
  }

  /** @param {number} active */
  #count(active) {
    this.#counted++;
    this.#actedSinceCounted.clear();
    const isLifted = this.#uncaps && active <= 2;
    this.#capped = this.#cap > 0 && this.#counted >= this.#cap && !isLifted;
  }
}

/**
 * A short or missing blind counts as fully posted (B9).
 * @param {HandState} state
 */
function unpostedBlinds(state) {
  const blinds = state.setup.posts.filter(({ kind }) =>
    ["small_blind", "big_blind"].includes(kind),
  );
  const posted = sum(blinds.map((post) => state.player(post.seat).wager));
  return max(0n, state.rules.smallBlind + state.rules.bigBlind - posted);
}

/**
 * U4.
 * @param {HandState} state
 * @param {Bet} phase
 */
function allowsBigBet(state, phase) {
  if (phase.bigOption !== "pair") {
    return phase.bigOption === "always";
  }
  const showing = state.live.map((player) => known(player.upcards).map(rankOf));
  return showing.some((ranks) => new Set(ranks).size < ranks.length);
}
