import type * as api from "dealerd/api";
import type { Game, Rules } from "./declarations.js";
/** Every game that a hand can be of. */
export declare const DEALT_GAMES: {
    [x: string]: Game;
};
/** @param {string} [gameId] */
export declare function isBombPot(gameId?: string): boolean;
/**
 * The game that a bomb pot is made from. Any other is itself.
 * @param {string} [gameId]
 */
export declare function usualGame(gameId?: string): string;
/**
 * The rules of a hand whose game, but for bomb pots, would have these (C6).
 * @param {Rules} rules
 * @param {api.BombPot | undefined} bombPot
 * @param {api.Int64} [handNumber]
 * @returns {Rules}
 * @throws {UnknownRules}
 */
export declare function rulesOfHand(rules: Rules, bombPot: api.BombPot | undefined, handNumber?: api.Int64): Rules;
