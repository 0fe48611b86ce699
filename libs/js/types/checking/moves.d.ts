import type { Card } from "../poker/cards.js";
import type { Action, Prompt } from "../poker/prompts.js";
import type { HandToRank } from "../poker/waits.js";
import type { Told } from "./told.js";
/**
 * The seat whose decision an event tells of, or 0.
 * @param {Told} told
 */
export declare function actorOf({ event, seat }: Told): number;
/**
 * The answer that the next event tells of. Its cards may show only in a later one.
 * @param {Told[]} coming
 * @param {Prompt} prompt
 * @returns {Action}
 */
export declare function actionIn([told, ...rest]: Told[], prompt: Prompt): Action;
/**
 * The top of the stub, as far as the viewer saw it dealt.
 * @param {Told[]} coming
 * @param {number[]} destinations
 */
export declare function cardsIn(coming: Told[], destinations: number[]): number[];
/** @param {HandToRank[]} hands The first is of the half in which every hand ranks. */
export declare function ranksOfSeen(hands: HandToRank[]): (number | null)[];
/**
 * @param {Card[]} cards
 * @returns {Action}
 */
export declare function choose(cards: Card[]): Action;
