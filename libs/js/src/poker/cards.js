// Cards as numbers: 4 * rank + suit, so that 2c is 0 and As is 51 (G2).

import { refuseUnless } from "./errors.js";

/** @typedef {number} Card */

/** A card that the viewer has not seen. Its name is `??`. */
export const UNKNOWN = -1;

const RANKS = [..."23456789TJQKA"];
const NAMES = RANKS.flatMap((rank) => [..."cdhs"].map((suit) => rank + suit));

/** @param {Card} card */
export function cardName(card) {
  return card === UNKNOWN ? "??" : NAMES[card];
}

/**
 * @param {string} name Such as `As` or `??`.
 * @returns {Card}
 */
export function parseCard(name) {
  if (name === "??") {
    return UNKNOWN;
  }
  refuseUnless(NAMES.includes(name), `${name} is not a card`);
  return NAMES.indexOf(name);
}

/**
 * 0 for a deuce up to 12 for an ace.
 * @param {Card} card
 */
export function rankOf(card) {
  return card >> 2;
}

/** @param {Card} card */
export function suitOf(card) {
  return card & 3;
}

/**
 * @param {Card} card
 * @param {string} ranks Such as `A57`.
 */
export function hasRank(card, ranks) {
  return ranks.includes(RANKS[rankOf(card)]);
}

/**
 * Orders cards by rank with the ace lowest, and then by suit.
 * @param {Card} card
 */
export function aceLowOrder(card) {
  return (card + 4) % 52;
}

/** @param {{shortDeck: boolean}} rules */
export function deckOf(rules) {
  return [...NAMES.keys()].slice(rules.shortDeck ? NAMES.indexOf("6c") : 0);
}

/** @param {Card[]} cards */
export function known(cards) {
  return cards.filter((card) => card !== UNKNOWN);
}

/** @param {Card[]} cards */
export function ascending(cards) {
  return cards.toSorted((one, other) => one - other);
}

/**
 * What is left of `cards` when each of `taken` that is among them is removed once.
 * @param {Card[]} cards
 * @param {Card[]} taken
 */
export function without(cards, taken) {
  const left = [...cards];
  for (const card of taken) {
    if (left.includes(card)) {
      left.splice(left.indexOf(card), 1);
    }
  }
  return left;
}
