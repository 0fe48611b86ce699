import type { Half } from "./declarations.js";
import type { Pot } from "./events.js";
import type { Post } from "./setup.js";
import type { HandState } from "./state.js";
/** @import { Half } from "./declarations.js" */
/** @import { Pot } from "./events.js" */
/** @import { Post } from "./setup.js" */
/** @import { HandState, Player } from "./state.js" */
/**
 * Whether a forced bet is part of the wager (F7).
 * @param {Post} post
 */
export declare function isLive({ kind }: Post): boolean;
/**
 * Takes forced bets. A short player posts what they have (F7).
 * @param {HandState} state
 * @param {Post[]} posts
 */
export declare function takePosts(state: HandState, posts: Post[]): void;
/**
 * Ends a round: returns what nobody matched, and puts the wagers into the pots.
 * @param {HandState} state
 */
export declare function gather(state: HandState): void;
/**
 * The main pot and the side pots (P2, P3).
 * @param {HandState} state
 * @returns {Pot[]}
 */
export declare function potsOf(state: HandState): Pot[];
/**
 * Takes the house's share of each pot (C2).
 * @param {HandState} state
 * @param {Pot[]} pots
 * @returns {bigint[]} What is left of each.
 */
export declare function takeRake(state: HandState, pots: Pot[]): bigint[];
/**
 * @param {HandState} state
 * @param {{pot: number, run: number, boardNumber: number, half: Half | null}} prize
 * @param {bigint} chips
 * @param {number[]} winners In the order in which they get odd chips.
 */
export declare function award(state: HandState, prize: {
    pot: number;
    run: number;
    boardNumber: number;
    half: Half | null;
}, chips: bigint, winners: number[]): void;
