import type { Card } from "./cards.js";
import type { Event } from "./events.js";
import type { Action } from "./prompts.js";
import type { HandSetup } from "./setup.js";
import type { Wait } from "./waits.js";
/** @import { Card } from "./cards.js" */
/** @import { Event } from "./events.js" */
/** @import { Action } from "./prompts.js" */
/** @import { HandSetup } from "./setup.js" */
/** @import { Answers, Wait } from "./waits.js" */
/**
 * A hand says what it is `waiting` for, and its caller supplies that. A command either throws
 * `RuleRefusal` and changes nothing (G5), or plays on to the next wait and returns what happened.
 */
export declare class Hand {
    #private;
    /** @param {HandSetup} setup */
    constructor(setup: HandSetup);
    /** Everyone dealt in, by seat and in seat order. */
    get players(): Map<number, import("./state.js").Player>;
    /** The board, which may be empty, and then the game's second board or the second run. */
    get boards(): number[][];
    /** What the house has taken. */
    get rake(): bigint;
    get over(): boolean;
    /** What must be supplied next. Null before the start and after the end. */
    get waiting(): Wait | null;
    /**
     * The seat's legal actions, or null if it is not being asked.
     * @param {number} seat
     */
    promptFor(seat: number): import("./prompts.js").Prompt | null;
    /**
     * What a prompted seat does on a timeout or in its player's absence (G6).
     * @param {number} seat
     */
    defaultAction(seat: number): Action;
    /** Takes the forced bets and asks for the first cards. */
    start(): Event[];
    /**
     * @param {number} seat
     * @param {Action} action
     */
    act(seat: number, action: Action): Event[];
    /** @param {Card[]} cards The top cards of the stub, burns included. Any may be `UNKNOWN`. */
    supplyCards(cards: Card[]): Event[];
    supplyReshuffle(): Event[];
    /**
     * @param {(number | null)[]} ranked The strength of each hand that is wanted, or null for no low.
     * @param {number[]} show The seats that turn up their hands even if beaten (S3).
     */
    supplyRanks(ranked: (number | null)[], show?: number[]): Event[];
    /**
     * Turns up a hand by choice once the hand is over (S1, S3).
     * @param {number} seat
     */
    show(seat: number): Event[];
    /**
     * Restates which cards a seat holds. Cards that it has chosen must keep their names until they
     * have moved.
     * @param {number} seat
     * @param {Card[]} cards
     */
    nameCards(seat: number, cards: Card[]): void;
}
