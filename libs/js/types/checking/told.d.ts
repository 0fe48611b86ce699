import type * as api from "dealerd/api";
import type { Card } from "../poker/cards.js";
export type Told = {
    kind: keyof api.Event;
    event: api.Event;
    /**
     * The one that it names, or 0.
     */
    seat: number;
    /**
     * Those that it moves or shows, with `UNKNOWN` for each one not seen.
     */
    cards: Card[];
};
/** @param {string[]} names */
export declare function cardsNamed(names?: string[]): number[];
/**
 * @param {api.TableUpdate} update Of a deal that has been verified, and so its secrets too.
 * @returns {Told[]}
 */
export declare function toldIn(update: api.TableUpdate): Told[];
