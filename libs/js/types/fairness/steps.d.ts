import type * as api from "dealerd/api";
import type { Deck, Place } from "./commitments.js";
export type SeenCard = {
    name: string;
    place: Place;
};
export type OpenedCard = {
    name: string;
    opening: api.Opening;
};
export type Step = {
    kind: "deal" | "discard" | "give" | "show" | "fold" | "twice" | "redeal";
    /**
     * Whose cards they are, or `BOARD`.
     */
    seat: number;
    /**
     * Null for one that the viewer did not see.
     */
    cards: (SeenCard | null)[];
    /**
     * The seat that is given them.
     */
    to?: number;
};
/** @import * as api from "dealerd/api" */
/** @import { Deck, Place } from "./commitments.js" */
/** @typedef {{name: string, place: Place}} SeenCard */
/** @typedef {{name: string, opening: api.Opening}} OpenedCard */
/**
 * Something that happened to cards.
 * @typedef {object} Step
 * @property {"deal" | "discard" | "give" | "show" | "fold" | "twice" | "redeal"} kind
 * @property {number} seat Whose cards they are, or `BOARD`.
 * @property {(SeenCard | null)[]} cards Null for one that the viewer did not see.
 * @property {number} [to] The seat that is given them.
 */
export declare const BOARD = 0;
/**
 * @param {api.TableUpdate[]} updates
 * @param {Deck[]} decks
 * @param {number | undefined} viewerSeat
 * @returns {Promise<{steps: Step[], opened: OpenedCard[]}>}
 */
export declare function readSteps(updates: api.TableUpdate[], decks: Deck[], viewerSeat: number | undefined, deckSize?: number): Promise<{
    steps: Step[];
    opened: OpenedCard[];
}>;
