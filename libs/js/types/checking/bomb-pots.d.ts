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
 * The hand's start, with the button and blinds from which the next ones follow. After a bomb pot
 * those are the ones of the hand before it, or none where they are not known.
 * @param {api.HandStarted | null} previous
 * @param {SeenHand} hand
 * @returns {api.HandStarted}
 */
export declare function positionsAfter(previous: api.HandStarted | null, { started, hasNewcomers, unbroken }: SeenHand): api.HandStarted;
