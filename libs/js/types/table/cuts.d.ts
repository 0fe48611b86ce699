import type * as api from "dealerd/api";
import type { Client } from "../client.js";
import type { OwnCut } from "../fairness/verifier.js";
export type CutStorage = {
    getItem: (key: string) => string | null;
    setItem: (key: string, value: string) => void;
};
export type Secrets = {
    /**
     * The cuts that no hand has taken yet.
     */
    sealed: {
        hash: api.Base64;
        cut: api.Base64;
    }[];
    /**
     * The last one taken.
     */
    used: (OwnCut & {
        number: api.Int64;
        revealed: boolean;
    }) | null;
};
/** The secrets behind a player's sealed cuts. Each is revealed for one deck only. */
export declare class Cuts {
    #private;
    tableId: string;
    /**
     * @param {Client} client
     * @param {string} tableId
     * @param {CutStorage} [storage]
     */
    constructor(client: Client, tableId: string, storage?: CutStorage);
    /** Makes a fresh cut, and gives its hash for the room to keep on file. */
    seal(): Promise<string>;
    /** Files a seal with the room, unless there is one. */
    ensureSealed(): Promise<void>;
    /**
     * Reveals the cut that a hand's statement has sealed, and seals the next.
     * @param {api.HandStarted} started
     * @param {boolean} cutting Whether the hand still waits for cuts.
     */
    enter({ number, statement, commitment }: api.HandStarted, cutting: boolean): Promise<void>;
    /**
     * The cut that was revealed for a hand, which its deal has to answer for.
     * @param {api.Int64 | undefined} handNumber
     * @returns {OwnCut | null}
     */
    revealedFor(handNumber: api.Int64 | undefined): OwnCut | null;
}
