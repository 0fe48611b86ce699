// What a hand can be waiting for.
//
// A hand is played by generators, which pause here until `Hand` gives them an answer that it has
// checked. They yield a function that makes the wait, since cards may be named in the meantime.

/** @import { Card } from "./cards.js" */
/** @import { Half, Ranking } from "./declarations.js" */
/** @import { ReshuffleCause } from "./events.js" */
/** @import { Action, Prompt } from "./prompts.js" */

export const TO_BURN = 0;
export const TO_BOARD = -1;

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
export function* waitFor(makeWait) {
  return /** @type {Answers[Wanted["type"]]} */ (yield makeWait);
}

/**
 * Waits for the first of several seats to answer.
 * @param {() => Prompt[]} makePrompts
 */
export function askAny(makePrompts) {
  return waitFor(() => ({ type: "ActionsWanted", prompts: makePrompts() }));
}

/**
 * @param {() => Prompt} makePrompt
 * @returns {Play<Action>}
 */
export function* ask(makePrompt) {
  const { action } = yield* askAny(() => [makePrompt()]);
  return action;
}
