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
 * The last live player wins without showing (S1).
 * @param {HandState} state
 */
export declare function winByFolds(state: HandState): void;
/**
 * @param {HandState} state
 * @returns {Play}
 */
export declare function showDown(state: HandState): Play;
