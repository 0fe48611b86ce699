import type { Rules } from "./declarations.js";
import type { Lineup, Post } from "./setup.js";
export type Straddlers = {
    /**
     * Left of the big blind (F9).
     */
    straddlers?: number[];
    /**
     * On the button (F10).
     */
    buttonStraddlers?: number[];
    /**
     * Each one's largest re-straddle (F11).
     */
    restraddlers?: Record<number, bigint>;
};
/** @import { Rules } from "./declarations.js" */
/** @import { Lineup, Post } from "./setup.js" */
/**
 * The seats that would straddle.
 * @typedef {object} Straddlers
 * @property {number[]} [straddlers] Left of the big blind (F9).
 * @property {number[]} [buttonStraddlers] On the button (F10).
 * @property {Record<number, bigint>} [restraddlers] Each one's largest re-straddle (F11).
 */
/**
 * In the order of posting. None is ever posted short.
 * @param {Rules} rules
 * @param {Lineup["positions"]} positions
 * @param {number[]} seats Those dealt in, starting left of the big blind.
 * @param {Map<number, bigint>} stacks
 * @param {Straddlers} willing
 * @returns {Post[]}
 */
export declare function straddlesOf(rules: Rules, { button, smallBlind, bigBlind }: Lineup["positions"], seats: number[], stacks: Map<number, bigint>, willing: Straddlers): Post[];
