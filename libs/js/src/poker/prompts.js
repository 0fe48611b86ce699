// What a seat is asked, and which answers that allows.

import { without } from "./cards.js";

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
export function makePrompt(seat, kind, offers) {
  const bets = { fold: false, check: false, call: 0n, raiseTo: null, bringIn: 0n };
  const others = { cards: null, agree: false, decline: false, offeredBy: 0, muck: false };
  return { seat, kind, ...bets, ...others, ...offers };
}

/**
 * @param {Card[]} among
 * @param {number} fewest
 * @param {number} most
 * @param {Card[]} keepOneOf
 * @returns {CardChoice}
 */
export function cardChoice(among, fewest, most, keepOneOf = []) {
  return { among: [...among], fewest, most, keepOneOf };
}

/**
 * What an absent player does (G6).
 * @param {Prompt} prompt
 * @returns {Action}
 */
export function defaultAction(prompt) {
  if (prompt.check) {
    return { type: "Check" };
  }
  if (prompt.bringIn) {
    return { type: "BringIn" };
  }
  if (prompt.decline) {
    return { type: "Decline" };
  }
  if (prompt.cards) {
    const newestFirst = prompt.cards.among.toReversed();
    return { type: "ChooseCards", cards: newestFirst.slice(0, prompt.cards.fewest) };
  }
  return { type: "Fold" };
}

/**
 * @param {Prompt} prompt
 * @param {Action} action
 */
export function allows(prompt, action) {
  switch (action.type) {
    case "Fold":
      return prompt.fold;
    case "Check":
      return prompt.check;
    case "Call":
      return prompt.call > 0n;
    case "BringIn":
      return prompt.bringIn > 0n;
    case "Agree":
      return prompt.agree;
    case "Decline":
      return prompt.decline;
    case "Muck":
      return prompt.muck;
    case "RaiseTo":
      return prompt.raiseTo !== null && allowsTotal(prompt.raiseTo, action.raiseTo);
    case "ChooseCards":
      return prompt.cards !== null && allowsCards(prompt.cards, action.cards);
  }
}

/**
 * The cards that an action names, if any.
 * @param {Action} action
 */
export function cardsOf(action) {
  return action.type === "ChooseCards" ? [...action.cards] : [];
}

/**
 * @param {RaiseRange} legal
 * @param {bigint} total
 */
function allowsTotal({ smallest, largest, fixed }, total) {
  if (fixed) {
    return total === smallest || total === largest;
  }
  return smallest <= total && total <= largest;
}

/**
 * @param {CardChoice} choice
 * @param {Card[]} cards
 */
function allowsCards({ among, fewest, most, keepOneOf }, cards) {
  const kept = without(among, cards);
  if (cards.length < fewest || cards.length > most || kept.length + cards.length > among.length) {
    return false;
  }
  const mustKeep = cards.length === most && keepOneOf.length > 0;
  return !mustKeep || keepOneOf.some((card) => kept.includes(card));
}
