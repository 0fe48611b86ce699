// Reads from the events to come what the engine is waiting for: an action, cards, or ranks.

import { UNKNOWN } from "../poker/cards.js";
import { bestHand } from "../poker/ranking.js";
import { TO_BOARD, TO_BURN } from "../poker/waits.js";

/** @import * as api from "dealerd/api" */
/** @import { Card } from "../poker/cards.js" */
/** @import { Action, Prompt } from "../poker/prompts.js" */
/** @import { HandToRank } from "../poker/waits.js" */
/** @import { Told } from "./told.js" */

// Weaker than any hand, so the engine mucks it unless no other could win one of its pots.
const MUCKED = 0;
/** @type {Partial<Record<api.ActionKind, Action>>} */
const BETS = {
  ACTION_KIND_FOLD: { type: "Fold" },
  ACTION_KIND_CHECK: { type: "Check" },
  ACTION_KIND_CALL: { type: "Call" },
  ACTION_KIND_BRING_IN: { type: "BringIn" },
};
const SEAT_NEWS = ["seatChanged", "playerLeft", "tableChanged", "timedOut"];

/**
 * The seat whose decision an event tells of, or 0.
 * @param {Told} told
 */
export function actorOf({ event, seat }) {
  return event.cardsPassed?.toSeat ?? seat; // The offerer's half of a trade comes first.
}

/**
 * The answer that the next event tells of. Its cards may show only in a later one.
 * @param {Told[]} coming
 * @param {Prompt} prompt
 * @returns {Action}
 */
export function actionIn([told, ...rest], prompt) {
  const later = rest.filter((each) => !SEAT_NEWS.includes(each.kind));
  const [next = told] = later;
  switch (told.kind) {
    case "acted": {
      const { kind = "ACTION_KIND_UNSPECIFIED", wager = "0" } = told.event.acted ?? {};
      return BETS[kind] ?? { type: "RaiseTo", raiseTo: BigInt(wager) };
    }
    case "handShown":
      return { type: prompt.kind === "show" ? "Agree" : "Decline" };
    case "handMucked":
      return { type: "Muck" };
    case "cardsDiscarded":
      return choose(told.cards);
    case "cardsPassed":
      return choose(next.kind === told.kind ? next.cards : []);
    case "tradeOffered": {
      const taken = later.find((each) => each.kind !== "tradeDeclined");
      return choose(taken?.kind === "cardsPassed" ? taken.cards : told.cards);
    }
    case "choiceMade":
      if (prompt.kind === "run_it_twice") {
        return { type: next.event.runsAgreed?.runs === 1 ? "Decline" : "Agree" };
      }
      if (prompt.cards) {
        return choose(chosen(later, prompt.seat, prompt.cards.fewest));
      }
  }
  return { type: "Decline" };
}

/**
 * The top of the stub, as far as the viewer saw it dealt.
 * @param {Told[]} coming
 * @param {number[]} destinations
 */
export function cardsIn(coming, destinations) {
  const takers = new Set(destinations.filter((to) => to !== TO_BURN));
  /** @type {Map<number, Card[]>} */
  const dealt = new Map();
  for (const { kind, seat, cards } of coming.slice(0, takers.size + 1)) {
    const to = kind === "boardDealt" ? TO_BOARD : seat;
    if ((kind === "cardsDealt" || kind === "boardDealt") && takers.has(to) && !dealt.has(to)) {
      dealt.set(to, [...cards]);
    }
  }
  return destinations.map((to) => dealt.get(to)?.shift() ?? UNKNOWN);
}

/** @param {HandToRank[]} hands The first is of the half in which every hand ranks. */
export function ranksOfSeen(hands) {
  return hands.map(({ half, ranking, hole, board }) => {
    if (hole.includes(UNKNOWN)) {
      return half === hands[0].half ? MUCKED : null;
    }
    return bestHand(ranking, hole, board);
  });
}

/**
 * @param {Card[]} cards
 * @returns {Action}
 */
export function choose(cards) {
  return { type: "ChooseCards", cards };
}

/**
 * D6. In a hand that is voided first, a choice never shows.
 * @param {Told[]} later
 * @param {number} seat
 * @param {number} count
 * @returns {Card[]}
 */
function chosen(later, seat, count) {
  const shown = later.find(({ event: { cardsPassed, cardsDiscarded, cardsExposed } }) => {
    return (cardsPassed?.fromSeat ?? (cardsDiscarded ?? cardsExposed)?.seat) === seat;
  });
  return shown?.cards ?? Array(count).fill(UNKNOWN);
}
