// The last hand's winners.

import { chipsAt } from "../amounts.js";
import { h } from "../dom.js";
import { drawCard } from "./cards.js";

/** @import * as api from "dealerd/api" */
/** @import { TableState } from "../dealerd/index.js" */
/** @import { ShownHand } from "./shown-hand.js" */

/**
 * @param {TableState} state
 * @param {ShownHand} hand
 */
export function drawWinners(state, hand) {
  const chips = chipsAt(state.info);
  return [...state.seats.values()].map(({ seat, name }) => {
    const player = hand.players.get(seat);
    if (!player?.won) {
      return null;
    }
    const gain = h("b", { class: "gain" }, chips(player.won));
    const headline = h("p", {}, h("bdi", {}, name), " won ", gain);
    return h("div", { class: "result" }, headline, [...player.winning].map(drawRanking));
  });
}

/** @param {api.HandRanked} ranking */
function drawRanking({ bestCards = [], description }) {
  const cards = bestCards.map((name) => drawCard(name));
  return h(
    "p",
    { class: "best" },
    h("span", { class: "five" }, cards),
    h("span", { class: "muted" }, description),
  );
}
