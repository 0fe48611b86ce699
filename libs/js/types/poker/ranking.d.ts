import type { Card } from "./cards.js";
import type { Ranking } from "./declarations.js";
/**
 * The strength of the best hand. Higher wins, also for lows, and every strength is above 0.
 * @param {Ranking} ranking
 * @param {Card[]} hole Known cards, like those of the board, and all different.
 * @param {Card[]} [board]
 * @returns {number | null} Null with too few cards or no qualifying low.
 */
export declare function bestHand(ranking: Ranking, hole: Card[], board?: Card[]): number | null;
/**
 * Stud upcards, counting only groups and high cards. The highest opens (U3).
 * @param {Card[]} cards
 * @param {boolean} low
 */
export declare function upcardsStrength(cards: Card[], low: boolean): number;
/**
 * Whether the hand may open at Jacks or Better (V3).
 * @param {Card[]} cards
 */
export declare function hasJacksOrBetter(cards: Card[]): boolean;
