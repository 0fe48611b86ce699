// The course of a hand: which phase comes next (B5, S4, C3, V3).

import { anyoneCanAct, BettingRound } from "./betting.js";
import { choose } from "./choosing.js";
import { deal, draw, redeal } from "./dealing.js";
import { openerOf } from "./openers.js";
import { gather, takePosts } from "./pots.js";
import { canRunTwice, offerTwoRuns } from "./runs.js";
import { showDown, turnUp, winUncontested } from "./showdown.js";
import { showInTurn } from "./showing.js";
import { trade } from "./trading.js";

/** @import { Phase } from "./declarations.js" */
/** @import { PhaseKind } from "./events.js" */
/** @import { HandState } from "./state.js" */
/** @import { Play } from "./waits.js" */

/**
 * @param {HandState} state
 * @returns {Play}
 */
export function* playHand(state) {
  const { phases } = state.rules;
  state.emit({ type: "HandStarted" });
  takePosts(state, state.setup.posts);
  while (state.live.length > 1 && bettingGoesOn(state)) {
    yield* playPhase(state, state.nextPhase);
  }

  if (state.live.length === 1) {
    winUncontested(state);
  } else {
    yield* playOut(state);
    announce(state, phases.length, "showdown");
    if (yield* showInTurn(state)) {
      winUncontested(state);
    } else {
      yield* showDown(state);
    }
  }
  for (const player of state.everyone) {
    player.stack = player.chips;
    player.kept = 0n;
  }
  /** @type {[number, bigint][]} */
  const stacks = state.setup.stacks.map(([seat]) => [seat, state.player(seat).stack]);
  state.emit({ type: "HandEnded", stacks, rake: state.rake });
}

/**
 * The first deal is made even if the forced bets have left nobody a turn.
 * @param {HandState} state
 */
function bettingGoesOn(state) {
  const rest = state.rules.phases.slice(state.nextPhase);
  return state.nextPhase === 0 || (anyoneCanAct(state) && rest.some(isBet));
}

/**
 * The phases that remain once the betting is over.
 * @param {HandState} state
 * @returns {Play}
 */
function* playOut(state) {
  const { phases, exposeAllIn } = state.rules;
  if (!state.gathered) {
    gather(state); // The first round is left out, but its blinds are in.
  }
  const remaining = [...phases.keys()].slice(state.nextPhase).filter((at) => !isBet(phases[at]));
  /** @type {number[] | null} */
  let runTwice = null;
  for (const [done, index] of remaining.entries()) {
    const toCome = remaining.slice(done).map((at) => phases[at]);
    if (exposeAllIn && toCome.every((phase) => phase.kind === "deal")) {
      turnUpIfAllIn(state);
    }
    if (!runTwice && canRunTwice(state, toCome)) {
      runTwice = remaining.slice(done);
      announce(state, index, "run_it_twice");
      yield* offerTwoRuns(state);
    }
    yield* playPhase(state, index);
  }

  if (runTwice && state.boards.length > state.boardCount) {
    state.run = 1;
    for (const index of runTwice) {
      yield* playPhase(state, index);
    }
  }
  turnUpIfAllIn(state);
}

/**
 * S4.
 * @param {HandState} state
 */
function turnUpIfAllIn(state) {
  const [first] = state.live;
  if (!first.shown && state.live.some((player) => !player.stack)) {
    for (const player of state.liveFrom(state.firstToShow || first.seat)) {
      turnUp(state, player);
    }
  }
}

/**
 * @param {HandState} state
 * @param {number} index
 * @returns {Play}
 */
function* playPhase(state, index) {
  const phase = state.rules.phases[index];
  const street = (phase.kind === "deal" && phase.street) || "";
  const opener = phase.kind === "bet" ? openerOf(state, phase) : 0;
  state.emit({ type: "PhaseStarted", index, kind: phase.kind, street, opener, run: state.run });
  state.nextPhase = index + 1;

  if (phase.kind === "bet") {
    state.rounds++;
    state.firstToShow = opener;
    if (yield* new BettingRound(state, phase, opener).play()) {
      yield* redeal(state, phase);
    }
  } else if (phase.kind === "deal") {
    yield* deal(state, phase, index > 0);
  } else if (phase.kind === "draw") {
    yield* draw(state, phase);
  } else if (phase.kind === "trade") {
    yield* trade(state, phase);
  } else {
    yield* choose(state, phase);
  }
}

/**
 * Starts a phase that no game declares.
 * @param {HandState} state
 * @param {number} index
 * @param {PhaseKind} kind
 */
function announce(state, index, kind) {
  state.emit({ type: "PhaseStarted", index, kind, street: "", opener: 0, run: 0 });
}

/** @param {Phase} phase */
function isBet(phase) {
  return phase.kind === "bet";
}
