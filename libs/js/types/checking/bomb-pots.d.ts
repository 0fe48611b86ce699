import type * as api from "dealerd/api";
import type { Rules } from "../poker/declarations.js";
import type { SeenHand } from "./seen-hand.js";
/** @import * as api from "dealerd/api" */
/** @import { Rules } from "../poker/declarations.js" */
/** @import { SeenHand } from "./seen-hand.js" */
/**
 * @param {SeenHand} hand It has the terms of `rules`.
 * @param {Rules} rules
 */
export declare function checkStart({ started, config: { bombPot } }: SeenHand, rules: Rules): void;
/**
 * The start from which the next button and blinds follow, if that is known. A bomb pot leaves them
 * where they were, so the hand before it takes its number.
 * @param {api.HandStarted | null} previous
 * @param {SeenHand} hand
 * @returns {api.HandStarted | null}
 */
export declare function positionsAfter(previous: api.HandStarted | null, { started, hasNewcomers, unbroken }: SeenHand): api.HandStarted | null;
