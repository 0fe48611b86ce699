import type { Rules } from "./declarations.js";
import type { PostKind } from "./events.js";
import type { Straddlers } from "./straddles.js";
export type Lineup = {
    /**
     * 0 is none.
     */
    positions: {
        button: number;
        smallBlind: number;
        bigBlind: number;
    };
    /**
     * By rising seat.
     */
    dealtIn: number[];
    livePosts?: number[];
    deadPosts?: number[];
};
export type Post = {
    seat: number;
    kind: PostKind;
    amount: bigint;
};
export type HandSetup = {
    rules: Rules;
    /**
     * By rising seat.
     */
    stacks: [seat: number, chips: bigint][];
    /**
     * It may be an empty seat (F3), and is 0 in a game that has none.
     */
    button: number;
    /**
     * In the order of payment.
     */
    posts: Post[];
    /**
     * These are the last two entrants of a tournament (B12).
     */
    lastTwo: boolean;
};
/** @import { Rules } from "./declarations.js" */
/** @import { PostKind } from "./events.js" */
/** @import { Straddlers } from "./straddles.js" */
/**
 * @typedef {object} Lineup
 * @property {{button: number, smallBlind: number, bigBlind: number}} positions 0 is none.
 * @property {number[]} dealtIn By rising seat.
 * @property {number[]} [livePosts]
 * @property {number[]} [deadPosts]
 */
/**
 * A forced bet at its full size.
 * @typedef {{seat: number, kind: PostKind, amount: bigint}} Post
 */
/**
 * @typedef {object} HandSetup
 * @property {Rules} rules
 * @property {[seat: number, chips: bigint][]} stacks By rising seat.
 * @property {number} button It may be an empty seat (F3), and is 0 in a game that has none.
 * @property {Post[]} posts In the order of payment.
 * @property {boolean} lastTwo These are the last two entrants of a tournament (B12).
 */
/**
 * Works out the forced bets (F7-F11, V1).
 * @param {Rules} rules
 * @param {Lineup} lineup
 * @param {Map<number, bigint>} stacks
 * @param {Straddlers & {lastTwo?: boolean}} choices
 * @returns {HandSetup}
 */
export declare function setUpHand(rules: Rules, lineup: Lineup, stacks: Map<number, bigint>, { lastTwo, ...willing }?: Straddlers & {
    lastTwo?: boolean;
}): HandSetup;
/**
 * Whether seat order starts left of a button (G3, U6).
 * @param {Rules} rules
 */
export declare function hasButton(rules: Rules): boolean;
/**
 * Rising seats, turned to start left of `seat` (G3).
 * @param {number} seat
 * @param {number[]} seats
 */
export declare function leftOf(seat: number, seats: number[]): number[];
/**
 * @param {number[]} seats
 * @param {PostKind} kind
 * @param {bigint} amount
 * @returns {Post[]}
 */
export declare function postsOf(seats: number[], kind: PostKind, amount: bigint): Post[];
