import type { Card } from "./cards.js";
import type { Half, Ranking } from "./declarations.js";
import type { ReshuffleCause } from "./events.js";
import type { Action, Prompt } from "./prompts.js";
/** @import { Card } from "./cards.js" */
/** @import { Half, Ranking } from "./declarations.js" */
/** @import { ReshuffleCause } from "./events.js" */
/** @import { Action, Prompt } from "./prompts.js" */
export declare const TO_BURN = 0;
export declare const TO_BOARD = -1;
export type HandToRank = {
    seat: number;
    run: number;
    boardNumber: number;
    half: Half;
    ranking: Ranking;
    hole: Card[];
    board: Card[];
};
export type Wait = {
    type: "ActionsWanted";
    prompts: Prompt[];
} | {
    type: "CardsWanted";
    deck: number;
    position: number;
    destinations: number[];
} | {
    type: "ReshuffleWanted";
    cause: ReshuffleCause;
    deck: number;
    cards: Card[];
} | {
    type: "RanksWanted";
    hands: HandToRank[];
};
export type Answers = {
    ActionsWanted: {
        seat: number;
        action: Action;
    };
    CardsWanted: Card[];
    ReshuffleWanted: null;
    RanksWanted: {
        ranked: (number | null)[];
        show: number[];
    };
};
export type Play<Result = void> = Generator<() => Wait, Result, unknown>;
/**
 * @typedef {object} HandToRank
 * @property {number} seat
 * @property {number} run
 * @property {number} boardNumber
 * @property {Half} half
 * @property {Ranking} ranking
 * @property {Card[]} hole
 * @property {Card[]} board
 */
/**
 * A card's destination is a seat, `TO_BURN` or `TO_BOARD`.
 * @typedef {{type: "ActionsWanted", prompts: Prompt[]}
 *   | {type: "CardsWanted", deck: number, position: number, destinations: number[]}
 *   | {type: "ReshuffleWanted", cause: ReshuffleCause, deck: number, cards: Card[]}
 *   | {type: "RanksWanted", hands: HandToRank[]}
 * } Wait
 */
/**
 * @typedef {object} Answers
 * @property {{seat: number, action: Action}} ActionsWanted
 * @property {Card[]} CardsWanted
 * @property {null} ReshuffleWanted
 * @property {{ranked: (number | null)[], show: number[]}} RanksWanted
 */
/**
 * A part of a hand, which may wait.
 * @template [Result=void]
 * @typedef {Generator<() => Wait, Result, unknown>} Play
 */
/**
 * @template {Wait} Wanted
 * @param {() => Wanted} makeWait
 * @returns {Play<Answers[Wanted["type"]]>}
 */
export declare function waitFor<Wanted extends Wait>(makeWait: () => Wanted): Play<Answers[Wanted["type"]]>;
/**
 * Waits for the first of several seats to answer.
 * @param {() => Prompt[]} makePrompts
 */
export declare function askAny(makePrompts: () => Prompt[]): Play<{
    seat: number;
    action: Action;
}>;
/**
 * @param {() => Prompt} makePrompt
 * @returns {Play<Action>}
 */
export declare function ask(makePrompt: () => Prompt): Play<Action>;
