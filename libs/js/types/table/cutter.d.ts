import type { SeenHand } from "../checking/seen-hand.js";
import type { Client } from "../client.js";
/** @import * as api from "dealerd/api" */
/** @import { SeenHand } from "../checking/seen-hand.js" */
/** @import { Client } from "../client.js" */
/** It waits for no answer. A cut that does not get through shows in the hand's verdict. */
export declare class Cutter {
    #private;
    tableId: string;
    /** Whether the room has been sent a seal for the player's next hand. */
    hasSeal: boolean;
    /**
     * @param {Client} client
     * @param {string} tableId
     */
    constructor(client: Client, tableId: string);
    /** A fresh seal, which the caller sends. */
    seal(): Promise<string | undefined>;
    ensureSealed(): void;
    /**
     * Reveals the cut that a hand has bound, and seals the next.
     * @param {SeenHand} hand
     */
    enter({ seat, cut, started }: SeenHand): void;
}
