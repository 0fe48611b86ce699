import type * as api from "dealerd/api";
import type { Client } from "../client.js";
import type { OwnCut } from "./verifier.js";
export type Verdict = {
    /**
     * It is "uncut" if the cards
     * check out but the player's cut took no part, and "unchecked" if the check could not be made.
     */
    status: "verified" | "failed" | "uncut" | "unchecked";
    /**
     * Why the deal is not verified, for people.
     */
    problem: string;
    cardsChecked: number;
    /**
     * Whether the player revealed a cut for a deal that checks out.
     */
    ownCut: boolean;
};
/** @import * as api from "dealerd/api" */
/** @import { Client } from "../client.js" */
/** @import { OwnCut } from "./verifier.js" */
/**
 * Treat every status but "verified", one that you do not know included, as not verified.
 * @typedef {object} Verdict
 * @property {"verified" | "failed" | "uncut" | "unchecked"} status It is "uncut" if the cards
 *   check out but the player's cut took no part, and "unchecked" if the check could not be made.
 * @property {string} problem Why the deal is not verified, for people.
 * @property {number} cardsChecked
 * @property {boolean} ownCut Whether the player revealed a cut for a deal that checks out.
 */
/** Checks one viewer's hands, against the keys that the room lists for its dealer. */
export declare class DealChecker {
    #private;
    /** @param {Client} client */
    constructor(client: Client);
    /**
     * @param {api.TableUpdate[]} updates From the hand's start to its end.
     * @param {OwnCut | null} ownCut
     * @returns {Promise<Verdict>}
     */
    check(updates: api.TableUpdate[], ownCut: OwnCut | null): Promise<Verdict>;
}
