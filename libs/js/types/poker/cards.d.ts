export type Card = number;
/** @typedef {number} Card */
/** A card that the viewer has not seen. Its name is `??`. */
export declare const UNKNOWN = -1;
/** @param {Card} card */
export declare function cardName(card: Card): string;
/**
 * @param {string} name Such as `As` or `??`.
 * @returns {Card}
 */
export declare function parseCard(name: string): Card;
/**
 * 0 for a deuce up to 12 for an ace.
 * @param {Card} card
 */
export declare function rankOf(card: Card): number;
/** @param {Card} card */
export declare function suitOf(card: Card): number;
/**
 * @param {Card} card
 * @param {string} ranks Such as `A57`.
 */
export declare function hasRank(card: Card, ranks: string): boolean;
/**
 * Orders cards by rank with the ace lowest, and then by suit.
 * @param {Card} card
 */
export declare function aceLowOrder(card: Card): number;
/** @param {{shortDeck: boolean}} rules */
export declare function deckOf(rules: {
    shortDeck: boolean;
}): number[];
/** @param {Card[]} cards */
export declare function known(cards: Card[]): number[];
/** @param {Card[]} cards */
export declare function ascending(cards: Card[]): number[];
/**
 * What is left of `cards` when each of `taken` that is among them is removed once.
 * @param {Card[]} cards
 * @param {Card[]} taken
 */
export declare function without(cards: Card[], taken: Card[]): number[];
