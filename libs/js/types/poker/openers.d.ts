import type { Bet } from "./declarations.js";
import type { HandState } from "./state.js";
/** @import { Bet } from "./declarations.js" */
/** @import { HandState, Player } from "./state.js" */
/**
 * The seat that opens the round about to begin. Only a bring-in can be all-in already.
 * @param {HandState} state
 * @param {Bet} phase
 */
export declare function openerOf(state: HandState, phase: Bet): number;
