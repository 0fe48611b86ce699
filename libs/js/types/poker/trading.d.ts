import type { Trade } from "./declarations.js";
import type { HandState } from "./state.js";
import type { Play } from "./waits.js";
/** @import { Trade } from "./declarations.js" */
/** @import { HandState, Player } from "./state.js" */
/** @import { Play } from "./waits.js" */
/**
 * @param {HandState} state
 * @param {Trade} phase
 * @returns {Play}
 */
export declare function trade(state: HandState, phase: Trade): Play;
