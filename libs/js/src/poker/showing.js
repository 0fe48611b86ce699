// A showdown at which each player in turn shows or mucks (S6).

import { UNKNOWN } from "./cards.js";
import { makePrompt } from "./prompts.js";
import { bestHand } from "./ranking.js";
import { muck, turnUp } from "./showdown.js";
import { ask } from "./waits.js";

/** @import { Card } from "./cards.js" */
/** @import { Rules } from "./declarations.js" */
/** @import { HandState, Player } from "./state.js" */
/** @import { Play } from "./waits.js" */

/**
 * Nobody is asked once every card is face up, as after an all-in (S4).
 * @param {HandState} state
 * @returns {Play<boolean>} Whether all but one have mucked, and that one has not shown.
 */
export function* showInTurn(state) {
  const { live, rules, boards } = state;
  if (!rules.showInTurn || live.every((player) => player.up.every(Boolean))) {
    return false;
  }
  const offers = { agree: true, decline: true, muck: true };
  for (const player of state.liveFrom(state.firstToShow || live[0].seat)) {
    if (live.every((other) => other === player || other.mucked)) {
      return true;
    }
    const { type } = yield* ask(() => makePrompt(player.seat, "show", offers));
    if (type === "Muck" || (type === "Decline" && isBeaten(player, live, rules, boards))) {
      muck(state, player);
    } else {
      turnUp(state, player);
    }
  }
  return false;
}

/**
 * Whether the hands shown so far leave this one no share. Unknown cards count as beaten.
 * @param {Player} player
 * @param {Player[]} players
 * @param {Rules} rules
 * @param {Card[][]} boards
 */
export function isBeaten(player, players, { showdown }, boards) {
  if (player.cards.includes(UNKNOWN)) {
    return true;
  }
  const shown = players.filter((other) => other.shown && !other.cards.includes(UNKNOWN));
  const rankings = [showdown.high, showdown.low].flatMap((ranking) => ranking ?? []);
  return boards.every((board) =>
    rankings.every((ranking) => {
      const own = bestHand(ranking, player.cards, board);
      const rivals = shown.map((other) => bestHand(ranking, other.cards, board));
      return own === null || rivals.some((rival) => rival !== null && rival > own);
    }),
  );
}
