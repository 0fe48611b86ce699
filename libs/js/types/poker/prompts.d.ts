import type { Card } from "./cards.js";
export type Action = {
    type: "Fold" | "Check" | "Call" | "BringIn" | "Agree" | "Decline" | "Muck";
} | {
    type: "RaiseTo";
    raiseTo: bigint;
} | {
    type: "ChooseCards";
    cards: Card[];
};
export type RaiseRange = {
    smallest: bigint;
    largest: bigint;
    /**
     * Nobody has wagered yet, so this is a bet.
     */
    opens: boolean;
    /**
     * Nothing between the two ends is legal.
     */
    fixed: boolean;
};
export type CardChoice = {
    among: Card[];
    fewest: number;
    most: number;
    /**
     * If there are any, choosing `most` must leave one of them (D4).
     */
    keepOneOf: Card[];
};
export type Prompt = {
    seat: number;
    kind: "bet" | "bring_in" | "draw" | "discard" | "pass" | "expose" | "trade_offer" | "trade_reply" | "run_it_twice" | "show";
    fold: boolean;
    check: boolean;
    /**
     * The chips that a call adds; 0 if it is not legal.
     */
    call: bigint;
    raiseTo: RaiseRange | null;
    /**
     * The chips that a bring-in posts; 0 if it is not legal.
     */
    bringIn: bigint;
    cards: CardChoice | null;
    agree: boolean;
    decline: boolean;
    /**
     * For a trade's reply, the seat whose offer it is.
     */
    offeredBy: number;
    muck: boolean;
};
/** @import { Card } from "./cards.js" */
/**
 * @typedef {{type: "Fold" | "Check" | "Call" | "BringIn" | "Agree" | "Decline" | "Muck"}
 *   | {type: "RaiseTo", raiseTo: bigint}
 *   | {type: "ChooseCards", cards: Card[]}
 * } Action
 */
/**
 * @typedef {object} RaiseRange
 * @property {bigint} smallest
 * @property {bigint} largest
 * @property {boolean} opens Nobody has wagered yet, so this is a bet.
 * @property {boolean} fixed Nothing between the two ends is legal.
 */
/**
 * @typedef {object} CardChoice
 * @property {Card[]} among
 * @property {number} fewest
 * @property {number} most
 * @property {Card[]} keepOneOf If there are any, choosing `most` must leave one of them (D4).
 */
/**
 * Every legal action of one seat.
 * @typedef {object} Prompt
 * @property {number} seat
 * @property {"bet" | "bring_in" | "draw" | "discard" | "pass" | "expose" | "trade_offer"
 *   | "trade_reply" | "run_it_twice" | "show"} kind
 * @property {boolean} fold
 * @property {boolean} check
 * @property {bigint} call The chips that a call adds; 0 if it is not legal.
 * @property {RaiseRange | null} raiseTo
 * @property {bigint} bringIn The chips that a bring-in posts; 0 if it is not legal.
 * @property {CardChoice | null} cards
 * @property {boolean} agree
 * @property {boolean} decline
 * @property {number} offeredBy For a trade's reply, the seat whose offer it is.
 * @property {boolean} muck
 */
/**
 * @param {number} seat
 * @param {Prompt["kind"]} kind
 * @param {Partial<Prompt>} offers
 * @returns {Prompt}
 */
export declare function makePrompt(seat: number, kind: Prompt["kind"], offers: Partial<Prompt>): Prompt;
/**
 * @param {Card[]} among
 * @param {number} fewest
 * @param {number} most
 * @param {Card[]} keepOneOf
 * @returns {CardChoice}
 */
export declare function cardChoice(among: Card[], fewest: number, most: number, keepOneOf?: Card[]): CardChoice;
/**
 * What an absent player does (G6).
 * @param {Prompt} prompt
 * @returns {Action}
 */
export declare function defaultAction(prompt: Prompt): Action;
/**
 * @param {Prompt} prompt
 * @param {Action} action
 */
export declare function allows(prompt: Prompt, action: Action): boolean;
/**
 * The cards that an action names, if any.
 * @param {Action} action
 */
export declare function cardsOf(action: Action): number[];
