// A betting round: whose turn it is, and what they may do (B2-B5, U1, V3).

import { UNKNOWN } from "./cards.js";
import { max, min } from "./chips.js";
import { FixedLimit, NoOrPotLimit } from "./limits.js";
import { gather, isLive } from "./pots.js";
import { makePrompt } from "./prompts.js";
import { hasJacksOrBetter } from "./ranking.js";
import { ask } from "./waits.js";

/** @import { Bet } from "./declarations.js" */
/** @import { Move } from "./events.js" */
/** @import { Sizing } from "./limits.js" */
/** @import { Action, Prompt, RaiseRange } from "./prompts.js" */
/** @import { HandState, Player } from "./state.js" */
/** @import { Play } from "./waits.js" */

/**
 * Whether a round that began now would give anybody a turn (B4, B5).
 * @param {HandState} state
 */
export function anyoneCanAct(state) {
  const active = state.live.filter(hasChips);
  if (active.length === 1) {
    return state.live.some((player) => player.wager > active[0].wager);
  }
  return active.length > 0;
}

export class BettingRound {
  #state;
  /** The wager to match. */
  #high;
  #turns;
  /** @type {Sizing} */
  #sizing;
  #unopened;
  #bringInDue;
  #needsJacks;

  /**
   * @param {HandState} state
   * @param {Bet} phase
   * @param {number} opener
   */
  constructor(state, phase, opener) {
    let blind = 0n;
    let bringIn = 0n;
    if (state.rounds === 1 && phase.opener === "upcards") {
      bringIn = state.rules.bringIn;
    } else if (state.rounds === 1 && !state.redeals) {
      blind = max(0n, ...state.setup.posts.filter(isLive).map((post) => post.amount));
    }

    this.#state = state;
    this.#high = blind || bringIn;
    this.#turns = state.liveFrom(opener).filter(hasChips);
    this.#sizing =
      state.rules.limit === "fl"
        ? new FixedLimit(state, phase, { blind, bringIn, active: this.#active })
        : new NoOrPotLimit(state, blind);
    this.#unopened = !blind;
    this.#bringInDue = bringIn > 0n && hasChips(state.player(opener));
    this.#needsJacks = state.redeals < (phase.jacksToOpen ?? 0);
  }

  /** @returns {Play<boolean>} Whether the hand must be dealt again, since nobody opened (V3). */
  *play() {
    const state = this.#state;
    while (this.#turns.length && state.live.length > 1 && anyoneCanAct(state)) {
      const [player] = this.#turns.splice(0, 1);
      const action = yield* ask(() => this.#prompt(player));
      this.#carryOut(player, action);
    }
    const redeals = this.#needsJacks && this.#active > 1;
    gather(state);
    return redeals;
  }

  get #active() {
    return this.#state.live.filter(hasChips).length;
  }

  /**
   * @param {Player} player
   * @returns {Prompt}
   */
  #prompt(player) {
    const raiseTo = this.#raiseRange(player);
    if (this.#bringInDue) {
      const bringIn = min(this.#high, player.stack);
      return makePrompt(player.seat, "bring_in", { raiseTo, bringIn });
    }
    const call = this.#toCall(player);
    return makePrompt(player.seat, "bet", { fold: true, check: !call, call, raiseTo });
  }

  /** @param {Player} player */
  #toCall(player) {
    const wagered = max(...this.#state.live.map((other) => other.wager));
    const high = this.#active === 1 ? wagered : this.#high; // B4
    return min(high - player.wager, player.stack);
  }

  /**
   * @param {Player} player
   * @returns {RaiseRange | null}
   */
  #raiseRange(player) {
    const { live, rules } = this.#state;
    const deep = live.filter((other) => other.wager + other.stack > this.#high);
    if (!deep.includes(player) || deep.length < 2) {
      return null; // B4
    }
    if (this.#needsJacks && !mayOpen(player)) {
      return null;
    }
    const range = this.#sizing.range(player, this.#high);
    const fixed = rules.limit === "fl";
    return range && { smallest: range[0], largest: range[1], opens: this.#unopened, fixed };
  }

  /**
   * @param {Player} player
   * @param {Action} action
   */
  #carryOut(player, action) {
    const state = this.#state;
    const [move, amount] = this.#moveOf(player, action);
    if (player.wager + amount > this.#high) {
      this.#lift(player.seat, player.wager + amount);
    }
    player.wager += amount;
    player.stack -= amount;
    if (move === "fold") {
      player.folded = true;
      state.live = state.live.filter((other) => other !== player);
      state.muck.push(...player.cards);
    }
    this.#bringInDue = false;
    this.#sizing.acted(player, this.#high);
    const { seat, wager, chips: stack } = player;
    state.emit({ type: "Acted", seat, move, amount, wager, stack });
  }

  /**
   * @param {Player} player
   * @param {Action} action
   * @returns {[Move, bigint]} The move, and the chips that it adds.
   */
  #moveOf(player, action) {
    switch (action.type) {
      case "RaiseTo":
        return [this.#unopened ? "bet" : "raise", action.raiseTo - player.wager];
      case "BringIn":
        return ["bring_in", min(this.#high, player.stack)];
      case "Call":
        return ["call", this.#toCall(player)];
      case "Check":
        return ["check", 0n];
      default:
        return ["fold", 0n];
    }
  }

  /**
   * @param {number} seat
   * @param {bigint} wager
   */
  #lift(seat, wager) {
    const state = this.#state;
    this.#sizing.lift(this.#high, wager, this.#active);
    this.#high = wager;
    this.#unopened = false;
    this.#needsJacks = false;
    this.#turns = state.liveFrom(seat).slice(1).filter(hasChips);
    state.firstToShow = seat; // S2
    if (state.rounds === 1) {
      state.firstBettor ||= seat; // V2
    }
  }
}

/** @param {Player} player */
function hasChips(player) {
  return player.stack > 0n;
}

/** @param {Player} player */
function mayOpen({ cards }) {
  return cards.includes(UNKNOWN) || hasJacksOrBetter(cards);
}
