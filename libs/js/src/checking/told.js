// A hand's events in a row, each with the cards that this viewer was told of.

import { kindOf, namesOf, secretOf } from "../messages/updates.js";
import { parseCard, UNKNOWN } from "../poker/cards.js";

/** @import * as api from "dealerd/api" */
/** @import { Card } from "../poker/cards.js" */

/**
 * @typedef {object} Told
 * @property {keyof api.Event} kind
 * @property {api.Event} event
 * @property {number} seat The one that it names, or 0.
 * @property {Card[]} cards Those that it moves or shows, with `UNKNOWN` for each one not seen.
 */

const MOST_CARDS = 52;

/** @param {string[]} names */
export function cardsNamed(names = []) {
  return names.map((name) => (name ? parseCard(name) : UNKNOWN));
}

/**
 * @param {api.TableUpdate} update Of a deal that has been verified, and so its secrets too.
 * @returns {Told[]}
 */
export function toldIn(update) {
  return (update.events ?? []).flatMap((event, index) => {
    const kind = kindOf(event);
    if (!kind) {
      return [];
    }
    const fact = /** @type {{seat?: number, cards?: api.Card[], count?: number}} */ (event[kind]);
    const unseen = Array(Math.min(fact.count ?? 0, MOST_CARDS)).fill({});
    const cards = cardsNamed(namesOf(secretOf(update, index) ?? fact.cards ?? unseen));
    return { kind, event, seat: fact.seat ?? 0, cards };
  });
}
