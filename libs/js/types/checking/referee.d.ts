import type * as api from "dealerd/api";
import type { Client } from "../client.js";
import type { Verdict } from "./check.js";
import type { SeenHand } from "./seen-hand.js";
export type Judged = {
    hand: SeenHand;
    verdict: Promise<Verdict>;
};
/** @import * as api from "dealerd/api" */
/** @import { Client } from "../client.js" */
/** @import { Verdict } from "./check.js" */
/** @import { SeenHand } from "./seen-hand.js" */
/** @import { Notes } from "./witness.js" */
/** @typedef {{hand: SeenHand, verdict: Promise<Verdict>}} Judged */
/** A hand that is owed a verdict stays in the store until it has one. */
export declare class Referee {
    #private;
    /**
     * @param {Client} client
     * @param {string} watched Names the table or the tournament.
     * @param {(judged: Judged) => void} onMissed Takes each hand whose end did not come by update.
     */
    constructor(client: Client, watched: string, onMissed: (judged: Judged) => void);
    /** The one in play. */
    get hand(): SeenHand | null;
    /** Takes up what a watch before a reload has left. */
    resume(): void;
    /**
     * @param {api.TableSnapshot} snapshot
     * @param {string} tableId
     */
    takeSnapshot(snapshot: api.TableSnapshot, tableId: string): void;
    /**
     * Notes an update before anything is shown of it. Gives the hands that it ends.
     * @param {api.TableUpdate} update
     * @returns {Judged[]}
     */
    takeUpdate(update: api.TableUpdate): Judged[];
    /** The end of the hand in play will not come on this stream. */
    recover(): void;
    /**
     * The stream has no table now. The player may be out of the tournament, or the table may be slow
     * to answer, and only in the first case is the hand to be had.
     */
    recoverIfOver(): void;
    /** @param {unknown} error What has ended the watch. */
    giveUp(error: unknown): void;
    /** Waits for the verdicts that are under way. */
    settle(): Promise<void>;
}
