import { Cuts } from "./cuts.js";
import type * as api from "dealerd/api";
import type { Store } from "../store.js";
export type Sent<Request> = {
    handNumber?: api.Int64;
    request: Request;
};
export type OwnStack = {
    handNumber: api.Int64;
    chips: api.Int64;
};
export type Presence = {
    /**
     * The last hand that started.
     */
    handNumber?: api.Int64;
    /**
     * In a row.
     */
    timeouts: number;
    /**
     * The prompt of the last of them.
     */
    timedOutId?: api.Int64;
    excused: boolean;
    excusedInHand: boolean;
};
/** @param {string} method */
export declare function isNoted(method: string): boolean;
/** All of it is in the store, so two of them for one table agree. */
export declare class TableMemory {
    #private;
    tableId: string;
    playerId: string;
    cuts: Cuts;
    /**
     * @param {Store} store
     * @param {string} tableId
     * @param {string} playerId
     */
    constructor(store: Store, tableId: string, playerId: string);
    /** @returns {Sent<api.ActRequest>[]} */
    get actions(): Sent<api.ActRequest>[];
    /** @returns {Sent<api.ActInAdvanceRequest>[]} */
    get advanceActions(): Sent<api.ActInAdvanceRequest>[];
    /**
     * The latest receipt seen.
     * @returns {api.Receipt | null}
     */
    get head(): api.Receipt | null;
    set head(receipt: api.Receipt | null);
    /**
     * The first two receipts that were not of one history, which prove that to anybody.
     * @returns {api.Receipt[]}
     */
    get fork(): api.Receipt[];
    set fork(receipts: api.Receipt[]);
    /** @returns {OwnStack | null} */
    get stack(): OwnStack | null;
    set stack(stack: OwnStack | null);
    /**
     * The start of the last hand that was checked and not voided, since the player sat.
     * @returns {api.HandStarted | null}
     */
    get lastPlayed(): api.HandStarted | null;
    set lastPlayed(started: api.HandStarted | null);
    /**
     * Of the last bomb pot up to that hand, or 0 if that is not known.
     * @returns {number}
     */
    get bombPotButton(): number;
    set bombPotButton(seat: number);
    /** Whether the player has given the table cause to decide for them in this hand (G6). */
    get isAway(): boolean;
    /**
     * The last prompt of that hand to which an answer may have been forgotten.
     * @param {api.Int64 | undefined} handNumber
     */
    lastForgottenPrompt(handNumber: api.Int64 | undefined): string | undefined;
    /**
     * @param {string} method
     * @param {object} request
     */
    noteSent(method: string, request: object): void;
    /** @param {api.HandStarted} started */
    noteStart(started: api.HandStarted): void;
    noteAnswer(): void;
    /** @param {api.Int64} promptId */
    noteTimeout(promptId: api.Int64, { counts }?: {
        counts?: boolean | undefined;
    }): void;
}
