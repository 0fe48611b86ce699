// A hand's game in a table's own mix, held to the hand before and the players' choices (V9).

import { usualGame } from "../poker/bomb-pots.js";
import { leftOf } from "../poker/setup.js";

/** @import * as api from "dealerd/api" */
/** @import { SeenHand } from "./seen-hand.js" */

/**
 * @param {SeenHand} hand
 * @param {api.HandStarted | null} previous The last hand seen that was not voided.
 */
export function faultInTurn(hand, previous) {
  const { config, started, choices } = hand;
  const { games = [] } = config;
  if (!games.length || hand.joinedLate) {
    return "";
  }
  const turn = started.mixTurn;
  const dealt = { gameId: usualGame(started.gameId), limit: started.limit };
  if (!turn?.hand || turn.hand > handsPerGame(config) || !isSameGame(turn.game, dealt)) {
    return "the hand is not of the game whose turn it was";
  }
  const follows = previous && BigInt(previous.number ?? 0) + 1n === BigInt(started.number ?? 0);
  if (follows && !comesAfter(previous.mixTurn ?? {}, turn, hand)) {
    return "the mix did not move on to the game or the chooser that was due";
  }
  if (config.rotation === "ROTATION_DEALERS_CHOICE" && turn.hand === 1 && choices) {
    const { chooserSeat = 0 } = turn;
    const due = games.find((game) => isSameGame(game, choices[chooserSeat])) ?? games[0];
    if (!isSameGame(turn.game, due)) {
      return `the game is not the one that seat ${chooserSeat} chose`;
    }
  }
  return "";
}

/**
 * @param {api.MixTurn} last
 * @param {api.MixTurn} turn
 * @param {SeenHand} hand
 */
function comesAfter(last, turn, { config, started, choices }) {
  const { games = [] } = config;
  const { chooserSeat = 0 } = turn;
  const place = games.findIndex((game) => isSameGame(game, last.game));
  const played = last.hand ?? 0;
  if (place >= 0 && played < handsPerGame(config)) {
    const sameTurn = isSameGame(turn.game, last.game) && turn.chooserSeat === last.chooserSeat;
    return sameTurn && turn.hand === played + 1;
  }
  if (turn.hand !== 1) {
    return false;
  }
  if (config.rotation !== "ROTATION_DEALERS_CHOICE") {
    return !chooserSeat && isSameGame(turn.game, games[(place + 1) % games.length]);
  }
  // The chooser may be waiting for the big blind, but nobody who is dealt in is passed over.
  const dealtIn = (started.players ?? []).map(({ seat = 0 }) => seat);
  const candidates = [chooserSeat, ...dealtIn].sort((one, other) => one - other);
  const isSeated = !choices || Object.hasOwn(choices, chooserSeat);
  return isSeated && chooserSeat === leftOf(last.chooserSeat ?? 0, candidates)[0];
}

/** @param {api.TableConfig} config */
function handsPerGame({ options = {}, seats = 0 }) {
  return Number(options.hands_per_game ?? seats);
}

/**
 * @param {api.MixGame | null | undefined} one
 * @param {api.MixGame | null | undefined} other
 */
function isSameGame(one, other) {
  return one?.gameId === other?.gameId && one?.limit === other?.limit;
}
