import type { Rules, Size, Stakes } from "./declarations.js";
/** @import { Rules, Size, Stakes } from "./declarations.js" */
/** @type {Stakes} */
export declare const NO_STAKES: Stakes;
export declare const SIZES: Size[];
/**
 * The rules with the named sizes that they use, and the rest derived from those.
 * @param {Rules} rules
 * @param {Partial<Stakes>} sizes
 * @returns {Rules}
 */
export declare function withStakes(rules: Rules, sizes: Partial<Stakes>): Rules;
/**
 * In a mix the stakes name the fixed-limit sizes, and the ante is for stud only (V7).
 * @param {Rules[]} games
 * @param {Partial<Stakes>} sizes
 */
export declare function withMixedStakes(games: Rules[], sizes: Partial<Stakes>): Rules[];
