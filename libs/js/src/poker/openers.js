// Who acts first in a betting round (B1, U1, U3, V2).

import { aceLowOrder, known, UNKNOWN } from "./cards.js";
import { upcardsStrength } from "./ranking.js";

/** @import { Bet } from "./declarations.js" */
/** @import { HandState, Player } from "./state.js" */

/**
 * The seat that opens the round about to begin. Only a bring-in can be all-in already.
 * @param {HandState} state
 * @param {Bet} phase
 */
export function openerOf(state, phase) {
  const isFirstRound = state.rounds === 0;
  let candidates = state.live;
  if (phase.opener === "upcards") {
    if (isFirstRound && state.rules.bringIn) {
      return bringIn(state).seat;
    }
    candidates = state.liveFrom(bestUpcards(state).seat);
  } else if (isFirstRound && !state.redeals) {
    const blind = state.setup.posts.findLast(({ kind }) =>
      ["big_blind", "straddle"].includes(kind),
    );
    candidates = blind ? state.liveFrom(blind.seat + 1) : state.live;
  } else if (phase.opener === "opener" && state.firstBettor) {
    candidates = state.liveFrom(state.firstBettor);
  } else if (phase.opener === "across") {
    const { everyone } = state;
    const middle = everyone.length / 2;
    candidates = bestFirst(
      state.live,
      (player) => -Math.abs(everyone.indexOf(player) + 1 - middle),
    );
  }
  return candidates.filter((player) => player.stack)[0].seat;
}

/** @param {HandState} state */
function bringIn(state) {
  const showing = state.live.filter((player) => known(player.upcards).length);
  const isLow = !state.rules.showdown.high;
  const players = showing.length ? showing : state.live;
  return bestFirst(players, ({ upcards: [card] }) => (isLow ? aceLowOrder(card) : -card))[0];
}

/** @param {HandState} state */
function bestUpcards(state) {
  const isLow = !state.rules.showdown.high;
  return bestFirst(state.live, ({ upcards }) =>
    upcards.includes(UNKNOWN) ? 0 : upcardsStrength(upcards, isLow),
  )[0];
}

/**
 * Ties stay in seat order.
 * @param {Player[]} players
 * @param {(player: Player) => number} score
 */
function bestFirst(players, score) {
  return players.toSorted((one, other) => score(other) - score(one));
}
