// The phases in which everyone chooses at once: discards, passes and exposures (D6, V6).

import { cardChoice, cardsOf, makePrompt } from "./prompts.js";
import { askAny } from "./waits.js";

/** @import { Card } from "./cards.js" */
/** @import { Choice } from "./declarations.js" */
/** @import { HandState } from "./state.js" */
/** @import { Play } from "./waits.js" */

/**
 * @param {HandState} state
 * @param {Choice} phase
 * @returns {Play}
 */
export function* choose(state, { kind, count }) {
  const { live } = state;
  /** @type {Map<number, Card[]>} */
  const chosen = new Map();
  while (chosen.size < live.length) {
    const undecided = live.filter((player) => !chosen.has(player.seat));
    const { seat, action } = yield* askAny(() =>
      undecided.map((player) =>
        makePrompt(player.seat, kind, { cards: cardChoice(player.downcards, count, count) }),
      ),
    );
    chosen.set(seat, cardsOf(action));
    state.emit({ type: "CardsChosen", seat, cards: cardsOf(action) });
  }

  for (const [index, player] of live.entries()) {
    const { seat } = player;
    const cards = chosen.get(seat) ?? [];
    if (kind === "expose") {
      player.expose(cards);
      state.emit({ type: "CardsExposed", seat, cards });
    } else if (kind === "discard") {
      player.giveUp(cards);
      state.muck.push(...cards);
      state.emit({ type: "CardsDiscarded", seat, cards });
    } else {
      const left = live[(index + 1) % live.length];
      player.giveUp(cards);
      left.take(cards);
      state.emit({ type: "CardsPassed", seat, toSeat: left.seat, cards });
    }
  }
}
