import type { Bet } from "./declarations.js";
import type { HandState } from "./state.js";
import type { Play } from "./waits.js";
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
export declare function anyoneCanAct(state: HandState): boolean;
export declare class BettingRound {
    #private;
    /**
     * @param {HandState} state
     * @param {Bet} phase
     * @param {number} opener
     */
    constructor(state: HandState, phase: Bet, opener: number);
    /** @returns {Play<boolean>} Whether the hand must be dealt again, since nobody opened (V3). */
    play(): Play<boolean>;
}
