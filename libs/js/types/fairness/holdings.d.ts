import type { Place } from "./commitments.js";
import type { SeenCard, Step } from "./steps.js";
export type Holding = {
    /**
     * How many it has.
     */
    count: number;
    /**
     * The places that they can be from.
     */
    mayHold: Set<Place>;
    /**
     * The places that it is known to have had.
     */
    held: Set<Place>;
    /**
     * How many other cards it was given unseen.
     */
    receivedUnseen: number;
    /**
     * For each unseen discard, what the seat
     * may have held before it, and how many it kept.
     */
    kept: {
        among: Set<Place>;
        count: number;
    }[];
};
/** @import { Place } from "./commitments.js" */
/** @import { SeenCard, Step } from "./steps.js" */
/**
 * What is known of one seat's cards.
 * @typedef {object} Holding
 * @property {number} count How many it has.
 * @property {Set<Place>} mayHold The places that they can be from.
 * @property {Set<Place>} held The places that it is known to have had.
 * @property {number} receivedUnseen How many other cards it was given unseen.
 * @property {{among: Set<Place>, count: number}[]} kept For each unseen discard, what the seat
 *   may have held before it, and how many it kept.
 */
/** The cards of the seats in one deal. */
export declare class Holdings {
    #private;
    /**
     * Starts a deal, in which these seats have no cards yet.
     * @param {number[]} seats
     */
    reset(seats: number[]): void;
    /**
     * @param {number} seat
     * @param {Place} place
     * @param {SeenCard | null} seen
     */
    deal(seat: number, place: Place, seen: SeenCard | null): void;
    /**
     * @param {Step} step
     * @returns {number} How many cards go to the muck.
     */
    discard(step: Step): number;
    /**
     * @param {number} seat
     * @returns {number} How many cards go to the muck.
     */
    fold(seat: number): number;
    /**
     * Moves the cards of a pass or a trade, all at once.
     * @param {Step[]} steps
     */
    exchange(steps: Step[]): void;
    /**
     * @param {Step} step
     * @param {boolean} live Whether the seat is still in the hand.
     */
    show(step: Step, live: boolean): void;
}
