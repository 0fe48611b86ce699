import type { Half } from "./declarations.js";
import type { HandState, Player } from "./state.js";
import type { Play } from "./waits.js";
export type Claim = {
    seat: number;
    row: number;
    half: Half;
    strength: number;
};
/**
 * @param {HandState} state
 * @param {Player} player
 */
export declare function turnUp(state: HandState, player: Player): void;
/**
 * @param {HandState} state
 * @param {Player} player
 */
export declare function muck(state: HandState, player: Player): void;
/**
 * The last player who has neither folded nor mucked wins without showing (S1, S6).
 * @param {HandState} state
 */
export declare function winUncontested(state: HandState): void;
/**
 * @param {HandState} state
 * @returns {Play}
 */
export declare function showDown(state: HandState): Play;
