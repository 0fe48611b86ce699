// Players swap unseen cards (V5).

import { cardChoice, cardsOf, makePrompt } from "./prompts.js";
import { ask } from "./waits.js";

/** @import { Trade } from "./declarations.js" */
/** @import { HandState, Player } from "./state.js" */
/** @import { Play } from "./waits.js" */

/**
 * @param {HandState} state
 * @param {Trade} phase
 * @returns {Play}
 */
export function* trade(state, phase) {
  let swapped = true;
  for (let lap = 0; lap < phase.laps && swapped; lap++) {
    swapped = false;
    for (const player of state.live) {
      if (yield* offer(state, player)) {
        swapped = true;
      }
    }
  }
}

/**
 * @param {HandState} state
 * @param {Player} offerer
 * @returns {Play<boolean>} Whether the turn ended in a swap.
 */
function* offer(state, offerer) {
  const offeredBy = offerer.seat;
  const action = yield* ask(() => {
    const cards = cardChoice(offerer.cards, 1, offerer.cards.length);
    return makePrompt(offeredBy, "trade_offer", { cards, decline: true });
  });
  if (action.type === "Decline") {
    state.emit({ type: "TradeDeclined", seat: offeredBy, offeredBy: 0 });
    return false;
  }
  const taken = cardsOf(action);
  state.emit({ type: "TradeOffered", seat: offeredBy, cards: taken });

  for (const player of state.liveFrom(offeredBy).slice(1)) {
    const { seat } = player;
    const reply = yield* ask(() => {
      const cards = cardChoice(player.cards, taken.length, taken.length);
      return makePrompt(seat, "trade_reply", { cards, decline: true, offeredBy });
    });
    if (reply.type !== "Decline") {
      const given = cardsOf(reply);
      player.giveUp(given);
      offerer.giveUp(taken);
      player.take(taken);
      offerer.take(given);
      state.emit({ type: "CardsSwapped", seat, offeredBy, given, taken });
      return true;
    }
    state.emit({ type: "TradeDeclined", seat, offeredBy });
  }
  return false;
}
