import type { Card } from "./cards.js";
import type { Game } from "./declarations.js";
export type HandDescription = {
    low: boolean;
    /**
     * 0, or 1 for the game's second board or the second run.
     */
    run: number;
    /**
     * Such as "Pair of aces", or "No low".
     */
    description: string;
};
/**
 * A game with only the options that change what wins. Null for one that this client does not know.
 * @param {string} id
 * @param {Record<string, string>} options
 * @returns {Game | null}
 */
export declare function rankingRules(id: string, options: Record<string, string>): Game | null;
/**
 * For each board, the high and then the low. Empty without cards, or with impossible ones.
 * @param {Game} game
 * @param {Card[]} hole
 * @param {Card[][]} boards
 * @returns {HandDescription[]}
 */
export declare function handSoFar(game: Game, hole: Card[], boards: Card[][]): HandDescription[];
