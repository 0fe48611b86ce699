import type * as api from "dealerd/api";
export type OwnClock = {
    promptId: api.Int64;
    sinceMs: number | null;
    openIds: api.Int64[];
};
/** @returns {OwnClock} */
export declare function newClock(): OwnClock;
/**
 * @param {OwnClock} clock
 * @param {api.Turn[]} turns
 */
export declare function noteTurns(clock: OwnClock, turns?: api.Turn[]): void;
/**
 * @param {OwnClock} clock
 * @param {api.Int64} promptId
 */
export declare function notePrompt(clock: OwnClock, promptId?: api.Int64): void;
/** @param {OwnClock} clock */
export declare function hasRun({ sinceMs }: OwnClock, actionSeconds?: number): boolean;
