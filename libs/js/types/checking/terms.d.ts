import type * as api from "dealerd/api";
import type { Rules } from "../poker/declarations.js";
import type { HandSetup } from "../poker/setup.js";
import type { SeenHand } from "./seen-hand.js";
/** @import * as api from "dealerd/api" */
/** @import { Rules } from "../poker/declarations.js" */
/** @import { HandSetup } from "../poker/setup.js" */
/** @import { SeenHand } from "./seen-hand.js" */
/**
 * The hand as it started. Who straddles or posts to be dealt in shows only in `posted`.
 * @param {Rules} rules
 * @param {api.HandStarted} started
 * @param {api.Posted[]} posted
 */
export declare function setUp(rules: Rules, started: api.HandStarted, posted: api.Posted[]): HandSetup;
/**
 * While the same players go on with blinds, or without, the next seats are due (F2-F4, F6).
 * @param {api.HandStarted} previous
 * @param {SeenHand} hand
 * @param {HandSetup} setup
 */
export declare function faultInRotation(previous: api.HandStarted, { started, hasNewcomers }: SeenHand, { rules, posts }: HandSetup): "" | "a player who had missed no hand was made to post" | "the button and the blinds did not move on to the next seats";
