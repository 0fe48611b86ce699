import type * as api from "dealerd/api";
import type { Rules } from "../poker/declarations.js";
import type { HandSetup } from "../poker/setup.js";
/** @import * as api from "dealerd/api" */
/** @import { Rules } from "../poker/declarations.js" */
/** @import { HandSetup } from "../poker/setup.js" */
/**
 * The hand as it started. Who straddles or posts to be dealt in shows only in `posted`.
 * @param {Rules} rules
 * @param {api.HandStarted} started
 * @param {api.Posted[]} posted
 */
export declare function setUp(rules: Rules, started: api.HandStarted, posted: api.Posted[]): HandSetup;
/**
 * While the same players go on with the same game, the next seat is due (F2-F4, F6).
 * @param {api.HandStarted} previous
 * @param {api.HandStarted} started
 * @param {HandSetup} setup
 */
export declare function checkRotation(previous: api.HandStarted, started: api.HandStarted, { rules, posts }: HandSetup): void;
