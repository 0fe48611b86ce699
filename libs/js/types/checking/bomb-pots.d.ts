import type * as api from "dealerd/api";
import type { Rules } from "../poker/declarations.js";
import type { TableMemory } from "./memory.js";
import type { SeenHand } from "./seen-hand.js";
/** @import * as api from "dealerd/api" */
/** @import { Rules } from "../poker/declarations.js" */
/** @import { TableMemory } from "./memory.js" */
/** @import { SeenHand } from "./seen-hand.js" */
/**
 * @param {SeenHand} hand It has the terms of `rules`.
 * @param {Rules} rules
 * @param {number} lastButton Of the bomb pot before it, or 0 if that is not known.
 */
export declare function checkStart({ started }: SeenHand, rules: Rules, lastButton: number): void;
/**
 * Of the last bomb pot before this hand. 0 if one may have gone unseen.
 * @param {TableMemory} memory
 * @param {api.HandStarted} started
 */
export declare function lastBombPotButton(memory: TableMemory, started: api.HandStarted): number;
/**
 * Keeps the buttons and blinds that follow from a hand which was not voided.
 * @param {SeenHand} hand
 * @param {TableMemory} memory
 */
export declare function remember(hand: SeenHand, memory: TableMemory): void;
