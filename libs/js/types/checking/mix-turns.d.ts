import type * as api from "dealerd/api";
import type { SeenHand } from "./seen-hand.js";
/** @import * as api from "dealerd/api" */
/** @import { SeenHand } from "./seen-hand.js" */
/**
 * @param {SeenHand} hand
 * @param {api.HandStarted | null} previous The last hand seen that was not voided.
 */
export declare function faultInTurn(hand: SeenHand, previous: api.HandStarted | null): string;
