// A bomb pot's boards and button, and the blinds that wait for it (C7, P6).

import { demand } from "../fairness/errors.js";
import { isSame } from "../messages/reader.js";
import { bombPotButton, isBombPot } from "../poker/bomb-pots.js";
import { boardCount } from "../poker/state.js";

/** @import * as api from "dealerd/api" */
/** @import { Rules } from "../poker/declarations.js" */
/** @import { SeenHand } from "./seen-hand.js" */

/**
 * @param {SeenHand} hand It has the terms of `rules`.
 * @param {Rules} rules
 */
export function checkStart({ started, config: { bombPot } }, rules) {
  const { boards = 0, number = "0", players = [] } = started;
  const count = boardCount(rules);
  demand(
    boards === (count > 1 ? count : 0),
    "the hand named another number of boards than its game has",
  );
  if (bombPot && players.length && isBombPot(started.gameId)) {
    const seats = players.map(({ seat = 0 }) => seat);
    demand(
      started.button === bombPotButton(bombPot, number, seats),
      "the button of the bomb pot is not where the rules put it",
    );
  }
}

/**
 * The hand's start, with the button and blinds from which the next ones follow. After a bomb pot
 * those are the ones of the hand before it, or none where they are not known.
 * @param {api.HandStarted | null} previous
 * @param {SeenHand} hand
 * @returns {api.HandStarted}
 */
export function positionsAfter(previous, { started, hasNewcomers, unbroken }) {
  if (!isBombPot(started.gameId)) {
    return started;
  }
  const follows = previous && BigInt(previous.number ?? 0) + 1n === BigInt(started.number ?? 0);
  if (!follows || !unbroken || hasNewcomers || !isSame(playersOf(previous), playersOf(started))) {
    return { ...started, button: 0 };
  }
  const { button, smallBlindSeat, bigBlindSeat } = previous;
  return { ...started, button, smallBlindSeat, bigBlindSeat };
}

/** @param {api.HandStarted} started */
function playersOf({ players = [] }) {
  return players.map(({ seat, playerId }) => [seat, playerId]);
}
