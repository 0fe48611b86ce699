// The offer to run it twice (C3).

import { makePrompt } from "./prompts.js";
import { askAny } from "./waits.js";

/** @import { Phase } from "./declarations.js" */
/** @import { HandState } from "./state.js" */
/** @import { Play } from "./waits.js" */

/**
 * @param {HandState} state
 * @param {Phase[]} toCome The phases that remain, of which none is a betting round.
 */
export function canRunTwice(state, toCome) {
  const streets = toCome.map((phase) => (phase.kind === "deal" && phase.board) || 0);
  const withBurns = streets.reduce((total, cards) => total + cards + 1, 0);
  const onlyBoard = streets.length > 0 && !streets.includes(0);
  const isOffered = state.rules.runItTwice && state.boardCount === 1;
  return isOffered && onlyBoard && 2 * withBurns <= state.stubSize;
}

/**
 * Adds a second run if everyone agrees.
 * @param {HandState} state
 * @returns {Play}
 */
export function* offerTwoRuns(state) {
  const offers = { agree: true, decline: true };
  const undecided = new Set(state.live.map((player) => player.seat));
  while (undecided.size) {
    const { seat, action } = yield* askAny(() =>
      [...undecided].map((asked) => makePrompt(asked, "run_it_twice", offers)),
    );
    const agreed = action.type === "Agree";
    state.emit({ type: "RunItTwiceAnswered", seat, agreed });
    if (!agreed) {
      return;
    }
    undecided.delete(seat);
  }
  state.boards.push([...state.boards[0]]);
}
