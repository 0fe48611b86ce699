import type * as api from "dealerd/api";
import type { Place } from "./commitments.js";
import type { Step } from "./steps.js";
export type Owed = Map<number, {
    place: Place;
    faceUp: boolean;
}[]>;
/**
 * Checks that each step is the one that the game's dealing calls for.
 * @param {api.Statement} statement
 * @param {Step[]} steps
 * @param {number | undefined} viewerSeat
 * @returns {number[]} The size that each deck must have had.
 */
export declare function followDealing(statement: api.Statement, steps: Step[], viewerSeat: number | undefined): number[];
