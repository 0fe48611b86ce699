// Where each dealt card can be, as far as one viewer can tell.

import { demand } from "./errors.js";
import { BOARD } from "./steps.js";

/** @import { Place } from "./commitments.js" */
/** @import { SeenCard, Step } from "./steps.js" */

/**
 * What is known of one seat's cards.
 * @typedef {object} Holding
 * @property {number} count How many it has.
 * @property {Set<Place>} mayHold The places that they can be from.
 * @property {Set<Place>} held The places that it is known to have had.
 * @property {number} receivedUnseen How many other cards it was given unseen.
 * @property {{among: Set<Place>, count: number}[]} kept For each unseen discard, what the seat
 *   may have held before it, and how many it kept.
 */

/** The cards of the seats in one deal. */
export class Holdings {
  /** @type {Map<number, Holding>} */
  #seats = new Map();
  /**
   * The cards that are known to be in a live hand or on the board, by name.
   * @type {Map<string, Place>}
   */
  #inPlay = new Map();

  /**
   * Starts a deal, in which these seats have no cards yet.
   * @param {number[]} seats
   */
  reset(seats) {
    for (const seat of seats) {
      const empty = { count: 0, mayHold: new Set(), held: new Set(), receivedUnseen: 0, kept: [] };
      this.#seats.set(seat, empty);
    }
    this.#inPlay.clear();
  }

  /**
   * @param {number} seat
   * @param {Place} place
   * @param {SeenCard | null} seen
   */
  deal(seat, place, seen) {
    if (seen) {
      this.#putInPlay(seen);
    }
    if (seat !== BOARD) {
      const holding = this.#holdingOf(seat);
      holding.mayHold.add(place);
      holding.held.add(place);
      holding.count++;
    }
  }

  /**
   * @param {Step} step
   * @returns {number} How many cards go to the muck.
   */
  discard(step) {
    const holding = this.#holdingOf(step.seat);
    const places = this.#giveUp(step);
    if (step.cards.includes(null)) {
      holding.kept.push({ among: places, count: holding.count });
    }
    this.#takeOutOfPlay(places);
    return step.cards.length;
  }

  /**
   * @param {number} seat
   * @returns {number} How many cards go to the muck.
   */
  fold(seat) {
    const holding = this.#holdingOf(seat);
    this.#takeOutOfPlay(holding.mayHold);
    return holding.count;
  }

  /**
   * Moves the cards of a pass or a trade, all at once.
   * @param {Step[]} steps
   */
  exchange(steps) {
    const moves = steps.map((step) => ({ step, places: this.#giveUp(step) }));
    for (const { step, places } of moves) {
      const taker = this.#holdingOf(step.to);
      for (const place of places) {
        taker.mayHold.add(place);
      }
      for (const seen of step.cards) {
        if (seen) {
          taker.held.add(seen.place);
        } else {
          taker.receivedUnseen++;
        }
      }
      taker.count += step.cards.length;
      taker.kept = [];
    }
  }

  /**
   * @param {Step} step
   * @param {boolean} live Whether the seat is still in the hand.
   */
  show(step, live) {
    const shown = [...this.#claim(step)];
    for (const { among, count } of this.#holdingOf(step.seat).kept) {
      const fromBefore = shown.filter((place) => among.has(place));
      demand(fromBefore.length <= count, `seat ${step.seat} showed a card that it had discarded`);
    }
    // A folded hand is in the muck, so a reshuffle may have given its cards to others.
    if (live) {
      for (const seen of seenCards(step)) {
        this.#putInPlay(seen);
      }
    }
  }

  /**
   * Takes a step's cards from its seat.
   * @param {Step} step
   * @returns {Set<Place>} The places that may have left.
   */
  #giveUp(step) {
    const holding = this.#holdingOf(step.seat);
    const places = this.#claim(step);
    for (const place of places) {
      holding.mayHold.delete(place);
    }
    holding.count -= step.cards.length;
    const allSeen = places.size === step.cards.length;
    return allSeen ? places : new Set([...places, ...holding.mayHold]);
  }

  /**
   * Checks that a step's seen cards could have reached its seat, and notes that they did.
   * @param {Step} step
   * @returns {Set<Place>} Their places.
   */
  #claim(step) {
    const holding = this.#holdingOf(step.seat);
    const seen = seenCards(step);
    const places = new Set(seen.map((card) => card.place));
    const reachable = seen.every((card) => holding.mayHold.has(card.place));
    demand(
      reachable && places.size === seen.length && step.cards.length <= holding.count,
      `seat ${step.seat} had a card that could not have reached it`,
    );
    for (const place of places) {
      if (!holding.held.has(place)) {
        const problem = `seat ${step.seat} had more of others' cards than it got`;
        demand(holding.receivedUnseen > 0, problem);
        holding.receivedUnseen--;
        holding.held.add(place);
      }
      for (const other of this.#seats.values()) {
        if (other !== holding) {
          other.mayHold.delete(place);
        }
      }
    }
    return places;
  }

  #holdingOf(seat = BOARD) {
    const holding = this.#seats.get(seat);
    demand(holding, `seat ${seat} had a card that could not have reached it`);
    return holding;
  }

  /** @param {SeenCard} card */
  #putInPlay({ name, place }) {
    const known = this.#inPlay.get(name) ?? place;
    demand(known === place, `${name} was reshuffled while it was still in play`);
    this.#inPlay.set(name, place);
  }

  /** @param {Set<Place>} places */
  #takeOutOfPlay(places) {
    for (const [name, place] of this.#inPlay) {
      if (places.has(place)) {
        this.#inPlay.delete(name);
      }
    }
  }
}

/** @param {Step} step */
function seenCards(step) {
  return step.cards.filter((card) => card !== null);
}
