import type { Rules, Stakes } from "./declarations.js";
/** @import { Rules, Stakes } from "./declarations.js" */
/**
 * Each game with the stakes that it names, or else with its share of the table's.
 * @param {Rules[]} games
 * @param {Partial<Stakes>[]} own What each names.
 * @param {Partial<Stakes>} sizes What the table names.
 */
export declare function withOwnStakes(games: Rules[], own: Partial<Stakes>[], sizes: Partial<Stakes>): Rules[];
