import type * as api from "dealerd/api";
import type { SeenHand } from "../checking/seen-hand.js";
import type { Client } from "../client.js";
/** @import * as api from "dealerd/api" */
/** @import { SeenHand } from "../checking/seen-hand.js" */
/** @import { Client } from "../client.js" */
/**
 * It waits for no answer. A cut that does not get through shows in the hand's verdict.
 *
 * The room keeps one seal for a player, who may have several clients. A client that sees another
 * cut for its player leaves the next seal to that one, unless the player acts here.
 */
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
    /**
     * A seal that nobody opens is from a closed tab or from lost storage, so none will follow it.
     * @param {api.Event} event
     */
    takeEvent({ deckCut, handEnded }: api.Event): void;
    /** The player acts here, so the next hand is this client's to cut. */
    reclaim(): void;
}
