import type { Bet, Deal, Draw } from "./declarations.js";
import type { HandState } from "./state.js";
import type { Play } from "./waits.js";
/** @import { Card } from "./cards.js" */
/** @import { Bet, Deal, Draw } from "./declarations.js" */
/** @import { ReshuffleCause } from "./events.js" */
/** @import { HandState, Player } from "./state.js" */
/** @import { Play } from "./waits.js" */
/**
 * @param {HandState} state
 * @param {Deal} phase
 * @param {boolean} burns
 * @returns {Play}
 */
export declare function deal(state: HandState, { down, up, board }: Deal, burns: boolean): Play;
/**
 * @param {HandState} state
 * @param {Draw} phase
 * @returns {Play}
 */
export declare function draw(state: HandState, phase: Draw): Play;
/**
 * Takes all cards back, to deal the hand again (V3).
 * @param {HandState} state
 * @param {Bet} phase The round that nobody opened.
 * @returns {Play}
 */
export declare function redeal(state: HandState, phase: Bet): Play;
