// A bomb pot's boards and button, and the blinds that wait for it (C7, P6).

import { demand } from "../fairness/errors.js";
import { isSame } from "../messages/reader.js";
import { isBombPot } from "../poker/bomb-pots.js";
import { leftOf } from "../poker/setup.js";
import { boardCount } from "../poker/state.js";

/** @import * as api from "dealerd/api" */
/** @import { Rules } from "../poker/declarations.js" */
/** @import { TableMemory } from "./memory.js" */
/** @import { SeenHand } from "./seen-hand.js" */

/**
 * @param {SeenHand} hand It has the terms of `rules`.
 * @param {Rules} rules
 * @param {number} lastButton Of the bomb pot before it, or 0 if that is not known.
 */
export function checkStart({ started }, rules, lastButton) {
  const { boards = 0, players = [] } = started;
  const count = boardCount(rules);
  demand(
    boards === (count > 1 ? count : 0),
    "the hand named another number of boards than its game has",
  );
  if (lastButton && players.length && isBombPot(started.gameId)) {
    const seats = players.map(({ seat = 0 }) => seat);
    demand(
      started.button === leftOf(lastButton, seats)[0],
      "the button of the bomb pot is not where the rules put it",
    );
  }
}

/**
 * Of the last bomb pot before this hand. 0 if one may have gone unseen.
 * @param {TableMemory} memory
 * @param {api.HandStarted} started
 */
export function lastBombPotButton(memory, started) {
  return follows(memory.lastPlayed, started) ? memory.bombPotButton : 0;
}

/**
 * Keeps the buttons and blinds that follow from a hand which was not voided.
 * @param {SeenHand} hand
 * @param {TableMemory} memory
 */
export function remember(hand, memory) {
  const { gameId, button = 0 } = hand.started;
  memory.bombPotButton = isBombPot(gameId) ? button : lastBombPotButton(memory, hand.started);
  memory.lastPlayed = positionsAfter(memory.lastPlayed, hand);
}

/**
 * The hand's start, with the button and blinds from which the next ones follow. After a bomb pot
 * those are the ones of the hand before it, or none where they are not known.
 * @param {api.HandStarted | null} previous
 * @param {SeenHand} hand
 * @returns {api.HandStarted}
 */
function positionsAfter(previous, { started, hasNewcomers, unbroken }) {
  if (!isBombPot(started.gameId)) {
    return started;
  }
  const goesOn = previous && follows(previous, started) && unbroken && !hasNewcomers;
  if (!goesOn || !isSame(playersOf(previous), playersOf(started))) {
    return { ...started, button: 0 };
  }
  const { button, smallBlindSeat, bigBlindSeat } = previous;
  return { ...started, button, smallBlindSeat, bigBlindSeat };
}

/**
 * @param {api.HandStarted | null} previous
 * @param {api.HandStarted} started
 */
function follows(previous, started) {
  return previous !== null && BigInt(previous.number ?? 0) + 1n === BigInt(started.number ?? 0);
}

/** @param {api.HandStarted} started */
function playersOf({ players = [] }) {
  return players.map(({ seat, playerId }) => [seat, playerId]);
}
