// Turns a hand's updates into the steps of "Proof files" in docs/fairness.md, and checks each
// card that they name against its deck.

import { secretOf, secretsIn } from "../messages/updates.js";
import { checkOpening } from "./commitments.js";
import { demand } from "./errors.js";

/** @import * as api from "dealerd/api" */
/** @import { Deck, Place } from "./commitments.js" */

/** @typedef {{name: string, place: Place}} SeenCard */
/** @typedef {{name: string, opening: api.Opening}} OpenedCard */

/**
 * Something that happened to cards.
 * @typedef {object} Step
 * @property {"deal" | "discard" | "give" | "show" | "fold" | "twice" | "redeal"} kind
 * @property {number} seat Whose cards they are, or `BOARD`.
 * @property {(SeenCard | null)[]} cards Null for one that the viewer did not see.
 * @property {number} [to] The seat that is given them.
 */

export const BOARD = 0;
const FULL_DECK = 52;
const RANKS_NOT_IN_SHORT_DECK = "2345";

/**
 * @param {api.TableUpdate[]} updates
 * @param {Deck[]} decks
 * @param {number | undefined} viewerSeat
 * @returns {Promise<{steps: Step[], opened: OpenedCard[]}>}
 */
export async function readSteps(updates, decks, viewerSeat, deckSize = 0) {
  const opened = new OpenedCards(decks, deckSize);

  // Cards that were passed, traded or exposed get their openings only when the hand ends.
  const last = updates.at(-1);
  const ended = last?.events?.find((event) => event.handEnded)?.handEnded;
  demand(ended, "the hand's last update does not end it");
  await opened.read(ended.lateOpenings);
  await opened.read(last?.private?.flatMap((part) => part.lateOpenings ?? []));

  const steps = [];
  for (const update of updates) {
    checkSecrets(update);
    for (const [index, event] of (update.events ?? []).entries()) {
      const step = await readStep(event, secretOf(update, index), opened);
      if (step) {
        checkSeen(step, viewerSeat);
        steps.push(step);
      }
    }
    for (const name of update.private?.flatMap((part) => part.holding?.names ?? []) ?? []) {
      demand(opened.has(name), "you were shown a card that was never opened");
    }
  }
  return { steps, opened: opened.all };
}

/**
 * @param {Step} step
 * @param {number | undefined} viewerSeat
 */
function checkSeen({ kind, seat, to = seat, cards }, viewerSeat) {
  const isOwn = kind !== "deal" && (seat === viewerSeat || to === viewerSeat);
  demand(
    !(isOwn || kind === "show") || cards.every(Boolean),
    `a card of seat ${seat} is not opened`,
  );
}

/**
 * Any other secret would name cards that are never opened.
 * @param {api.TableUpdate} update
 */
function checkSecrets(update) {
  const indexes = secretsIn(update).map(({ eventIndex = 0 }) => eventIndex);
  const events = indexes.map((index) => update.events?.[index] ?? {});
  const hideCards = events.every(
    (each) => each.cardsDealt ?? each.cardsDiscarded ?? each.cardsPassed,
  );
  demand(
    hideCards && new Set(indexes).size === indexes.length,
    "you were told of cards that no event had hidden",
  );
}

/**
 * @param {api.Event} event
 * @param {api.Card[] | undefined} secret The event's cards, if only the viewer was told them.
 * @param {OpenedCards} opened
 * @returns {Promise<Step | null>}
 */
async function readStep(event, secret, opened) {
  function readMoved(count = 0) {
    const isPossible = count <= FULL_DECK && count === (secret?.length ?? count);
    demand(isPossible, `${count} is not the number of cards that moved`);
    return opened.read(secret ?? Array(count).fill({}));
  }

  if (event.cardsDealt) {
    const { seat = 0, cards = [] } = event.cardsDealt;
    const told = secret ?? cards;
    const agree = cards.every(({ name }, index) => !name || name === told[index]?.name);
    demand(agree && told.length === cards.length, "you and the table were told of different cards");
    return { kind: "deal", seat, cards: await opened.read(told) };
  }
  if (event.boardDealt) {
    return { kind: "deal", seat: BOARD, cards: await opened.read(event.boardDealt.cards) };
  }
  if (event.cardsDiscarded) {
    const { seat = 0, count } = event.cardsDiscarded;
    return { kind: "discard", seat, cards: await readMoved(count) };
  }
  if (event.cardsPassed) {
    const { fromSeat = 0, toSeat, count } = event.cardsPassed;
    return { kind: "give", seat: fromSeat, to: toSeat, cards: await readMoved(count) };
  }
  const shown = event.handShown ?? event.cardsExposed;
  if (shown) {
    return { kind: "show", seat: shown.seat ?? 0, cards: await opened.read(shown.cards) };
  }
  if (event.acted?.kind === "ACTION_KIND_FOLD") {
    return { kind: "fold", seat: event.acted.seat ?? 0, cards: [] };
  }
  if (event.runsAgreed?.runs === 2) {
    return { kind: "twice", seat: BOARD, cards: [] };
  }
  if (event.reshuffled?.cause === "RESHUFFLE_CAUSE_REDEAL") {
    return { kind: "redeal", seat: BOARD, cards: [] };
  }
  return null;
}

/** The cards of one hand whose openings have been checked. */
class OpenedCards {
  /** @type {OpenedCard[]} */
  all = [];

  #decks;
  #deckSize;
  /**
   * By deck and name.
   * @type {Map<string, Place>}
   */
  #places = new Map();
  /**
   * By name. After a reshuffle, a card can be opened again in another deck.
   * @type {Map<string, SeenCard>}
   */
  #latest = new Map();

  /**
   * @param {Deck[]} decks
   * @param {number} deckSize
   */
  constructor(decks, deckSize) {
    this.#decks = decks;
    this.#deckSize = deckSize;
  }

  /** @param {string} name */
  has(name) {
    return this.#latest.has(name);
  }

  /**
   * Finds the place of each card that has a name.
   * @param {api.Card[]} cards
   */
  async read(cards = []) {
    const found = [];
    for (const { name, opening } of cards) {
      if (!name) {
        found.push(null);
        continue;
      }
      if (opening) {
        await this.#open(name, opening);
      }
      const seen = this.#latest.get(name);
      demand(seen, `${name} was shown and never opened`);
      found.push(seen);
    }
    return found;
  }

  /**
   * @param {string} name
   * @param {api.Opening} opening
   */
  async #open(name, opening) {
    const place = await checkOpening(this.#decks, name, opening);
    const key = `${opening.deck ?? 0} ${name}`;
    demand((this.#places.get(key) ?? place) === place, `a deck holds ${name} twice`);
    demand(
      this.#deckSize === FULL_DECK || !RANKS_NOT_IN_SHORT_DECK.includes(name[0]),
      `${name} is not in the short deck`,
    );
    if (!this.#places.has(key)) {
      this.all.push({ name, opening });
    }
    this.#places.set(key, place);
    this.#latest.set(name, { name, place });
  }
}
