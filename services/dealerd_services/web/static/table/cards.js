// Draws a playing card.

import { h } from "../dom.js";

/** @import { Classes } from "../dom.js" */

/** @type {Record<string, {sign: string, suit: string}>} */
const SUITS = {
  c: { sign: "♣", suit: "clubs" },
  d: { sign: "♦", suit: "diamonds" },
  h: { sign: "♥", suit: "hearts" },
  s: { sign: "♠", suit: "spades" },
};

// Keeps phones from drawing a suit as an emoji.
const AS_TEXT = "\ufe0e";

/**
 * @param {string} name Such as "As". Without one, the card lies face down.
 * @param {Classes} classes
 */
export function drawCard(name, classes = []) {
  if (!name) {
    return h("span", { class: "card back", role: "img", "aria-label": "a hidden card" });
  }
  const rank = name[0] === "T" ? "10" : name[0];
  const { sign, suit } = SUITS[name[1]];
  const attributes = {
    class: ["card", suit, ...classes],
    role: "img",
    "aria-label": `${rank} of ${suit}`,
    "data-card": name,
  };
  return h("span", attributes, h("b", {}, rank), h("i", {}, sign + AS_TEXT));
}
