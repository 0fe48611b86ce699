// The last hand's winners, and the verdict on its deal.

import { chipsAt } from "../amounts.js";
import { h } from "../dom.js";
import { drawCard } from "./cards.js";

/** @import * as api from "dealerd/api" */
/** @import { TableState, Verdict } from "../dealerd/index.js" */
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

/**
 * The class and the text of the mark that a deal gets.
 * @param {Verdict} verdict
 */
export function markFor({ status, problem, cardsChecked, ownCut }) {
  const cards = `${cardsChecked} cards`;
  switch (status) {
    case "verified":
      return { style: "verified", text: `✓ Deal verified: ${cards}${ownCut ? ", your cut" : ""}` };
    case "failed":
      return { style: "failed", text: `✗ Deal not verified: ${problem}` };
    case "uncut":
      return { style: "unchecked", text: `Not verified: ${cards} check out, but ${problem}.` };
    default:
      return { style: "unchecked", text: describeUnchecked(problem) };
  }
}

/** @param {string} problem */
function describeUnchecked(problem) {
  return isSecureContext
    ? `The deal could not be checked: ${problem}`
    : "Deals can be checked only over HTTPS.";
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
