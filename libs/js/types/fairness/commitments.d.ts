import type * as api from "dealerd/api";
import type { Bytes } from "../bytes.js";
export type Deck = {
    /**
     * One hash for each slot.
     */
    leaves: Bytes;
    /**
     * Its slots from the top down, as the cuts have put them.
     */
    order: number[];
};
export type Place = string;
/** @import * as api from "dealerd/api" */
/** @import { Bytes } from "../bytes.js" */
/**
 * A deck whose commitment has been checked.
 * @typedef {object} Deck
 * @property {Bytes} leaves One hash for each slot.
 * @property {number[]} order Its slots from the top down, as the cuts have put them.
 */
/**
 * Where a card lay after the cut, as "deck/position".
 * @typedef {string} Place
 */
export declare const CUT_BYTES = 32;
/**
 * @param {string} tableId
 * @param {string} playerId
 * @param {Bytes} cut
 */
export declare function sealCut(tableId: string, playerId: string, cut: Bytes): Promise<Uint8Array<ArrayBuffer>>;
/**
 * Checks the cuts of a hand and each of its decks.
 * @param {api.Statement} statement
 * @param {api.Commitment[]} commitments
 * @param {api.RevealedCut[]} cuts
 * @returns {Promise<Deck[]>}
 */
export declare function checkDecks(statement: api.Statement, commitments: api.Commitment[], cuts: api.RevealedCut[]): Promise<Deck[]>;
/**
 * Checks a card against its leaf, and gives the place where the cut put it.
 * @param {Deck[]} decks
 * @param {string} name
 * @param {api.Opening} opening
 * @returns {Promise<Place>}
 */
export declare function checkOpening(decks: Deck[], name: string, { deck, slot, salt }: api.Opening): Promise<Place>;
