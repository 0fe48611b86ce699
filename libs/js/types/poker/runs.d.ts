import type { Phase } from "./declarations.js";
import type { HandState } from "./state.js";
import type { Play } from "./waits.js";
/** @import { Phase } from "./declarations.js" */
/** @import { HandState } from "./state.js" */
/** @import { Play } from "./waits.js" */
/**
 * @param {HandState} state
 * @param {Phase[]} toCome The phases that remain, of which none is a betting round.
 */
export declare function canRunTwice(state: HandState, toCome: Phase[]): boolean;
/**
 * Adds a second run if everyone agrees.
 * @param {HandState} state
 * @returns {Play}
 */
export declare function offerTwoRuns(state: HandState): Play;
