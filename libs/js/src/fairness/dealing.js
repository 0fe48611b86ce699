// Deals a hand again on paper, by "Positions" in docs/fairness.md.

import { demand } from "./errors.js";
import { Holdings } from "./holdings.js";
import { BOARD } from "./steps.js";

/** @import * as api from "dealerd/api" */
/** @import { Place } from "./commitments.js" */
/** @import { Step } from "./steps.js" */

/**
 * The cards that the rules give each seat next.
 * @typedef {Map<number, {place: Place, faceUp: boolean}[]>} Owed
 */

/** The hand ended here. That can happen in any phase, since all but one may fold. */
class OutOfSteps extends Error {}

/**
 * Checks that each step is the one that the game's dealing calls for.
 * @param {api.Statement} statement
 * @param {Step[]} steps
 * @param {number | undefined} viewerSeat
 * @returns {number[]} The size that each deck must have had.
 */
export function followDealing(statement, steps, viewerSeat) {
  const dealing = new Dealing(statement, steps, viewerSeat);
  try {
    while (true) {
      dealing.followPhase();
    }
  } catch (error) {
    if (error instanceof OutOfSteps) {
      return dealing.deckSizes;
    }
    throw error;
  }
}

class Dealing {
  /** @type {number[]} */
  deckSizes = [];

  #statement;
  #steps;
  #viewerSeat;
  /** The seats that have not folded, from the left of the button. */
  #live;
  #holdings = new Holdings();
  /**
   * The words of the statement's `dealing` that are still to come.
   * @type {string[]}
   */
  #phases = [];
  #firstDeal = true;
  #runningTwice = false;
  /** The next position in the deck. */
  #top = 0;
  /** How many cards have been burned from this deck. */
  #burns = 0;
  /** How many cards have been burned, discarded or folded. */
  #muck = 0;

  /**
   * @param {api.Statement} statement
   * @param {Step[]} steps
   * @param {number | undefined} viewerSeat
   */
  constructor(statement, steps, viewerSeat) {
    const { seats = [], button = 0 } = statement;
    const numbers = seats.map(({ seat = 0 }) => seat);
    this.#statement = statement;
    this.#steps = [...steps];
    this.#viewerSeat = viewerSeat;
    this.#live = [
      ...numbers.filter((seat) => seat > button),
      ...numbers.filter((seat) => seat <= button),
    ];
    this.#startDeal();
  }

  followPhase() {
    const upcoming = this.#peek();
    demand(this.#phases.length, "cards moved after the game's last phase");
    const [verb, argument = ""] = this.#phases[0].split(":");
    if (verb === "board" && upcoming.kind === "twice") {
      this.#runTwice();
      return;
    }
    this.#phases.shift();
    switch (verb) {
      case "deal":
        return this.#deal([...argument]);
      case "board":
        return this.#dealBoard(Number(argument));
      case "draw":
        return this.#draw(Number(argument));
      case "discard":
        return this.#discard(Number(argument));
      case "pass":
        return this.#pass(Number(argument));
      case "trade":
        return this.#trade();
      case "redeal":
        return this.#redeal();
    }
  }

  #startDeal() {
    const { dealing = "", deckSize = 0 } = this.#statement;
    this.#phases = dealing.split(" ");
    this.#firstDeal = true;
    this.#muck = 0;
    this.#holdings.reset(this.#live);
    this.#startDeck(deckSize);
  }

  #runTwice() {
    const onlyBoardsLeft = this.#phases.every((phase) => phase.startsWith("board"));
    demand(onlyBoardsLeft && !this.#runningTwice, "the board cannot be run twice here");
    this.#expect("twice");
    this.#runningTwice = true;
    this.#phases = [...this.#phases, ...this.#phases];
  }

  /** @param {string[]} faces "d" or "u" for each card that a seat gets. */
  #deal(faces) {
    const needed = this.#live.length * faces.length;
    let seats = this.#live;
    if (this.#firstDeal) {
      this.#firstDeal = false;
    } else if (this.#stub > needed) {
      this.#burn();
    } else {
      // Rule U5: the burns are shuffled back in, and if that is too few the cards are shared.
      this.#muck -= this.#burns;
      this.#startDeck(this.#stub + this.#burns);
      if (this.#stub < needed) {
        seats = [BOARD];
      }
    }
    /** @type {Owed} */
    const owed = new Map(seats.map((seat) => [seat, []]));
    for (const face of faces) {
      for (const seat of seats) {
        owed.get(seat)?.push({ place: this.#takeCard(), faceUp: face === "u" });
      }
    }
    this.#handOut(owed);
  }

  /** @param {number} count */
  #dealBoard(count) {
    this.#burn();
    const cards = Array.from({ length: count }, () => ({ place: this.#takeCard(), faceUp: true }));
    this.#handOut(new Map([[BOARD, cards]]));
  }

  /** @param {number} fewer How many of a seat's discards are not replaced. */
  #draw(fewer) {
    this.#burn();
    for (const seat of this.#live) {
      const step = this.#expect("discard");
      demand(step.seat === seat, `seat ${seat} was next to draw`);
      const thrown = this.#holdings.discard(step);
      const cards = [];
      while (cards.length < thrown - fewer) {
        if (!this.#stub) {
          // Rule D5: the muck becomes a deck, before this seat's discards join it.
          this.#startDeck(this.#muck);
          this.#muck = 0;
        }
        cards.push({ place: this.#takeCard(), faceUp: false });
      }
      this.#muck += thrown;
      this.#handOut(new Map([[seat, cards]]));
    }
  }

  /** @param {number} count */
  #discard(count) {
    for (const step of this.#expectFromEachSeat("discard", count)) {
      this.#muck += this.#holdings.discard(step);
    }
  }

  /** @param {number} count */
  #pass(count) {
    const steps = this.#expectFromEachSeat("give", count);
    for (const { seat, to } of steps) {
      const next = (this.#live.indexOf(seat) + 1) % this.#live.length;
      demand(to === this.#live[next], "cards were not passed to the left");
    }
    this.#holdings.exchange(steps);
  }

  #trade() {
    while (this.#peek().kind === "give") {
      const offer = this.#expect("give");
      const answer = this.#expect("give");
      const mutual = offer.to === answer.seat && answer.to === offer.seat;
      const bothLive = this.#live.includes(offer.seat) && this.#live.includes(answer.seat);
      const even = offer.cards.length === answer.cards.length;
      demand(mutual && bothLive && even && offer.seat !== answer.seat, "a trade was uneven");
      this.#holdings.exchange([offer, answer]);
    }
  }

  #redeal() {
    if (this.#peek().kind === "redeal") {
      this.#expect("redeal");
      this.#startDeal();
    }
  }

  /**
   * Checks that the next steps deal exactly these cards.
   * @param {Owed} owed
   */
  #handOut(owed) {
    while ([...owed.values()].some((due) => due.length)) {
      const { seat, cards } = this.#expect("deal");
      const due = owed.get(seat)?.splice(0, cards.length) ?? [];
      demand(
        cards.length && cards.length === due.length,
        `seat ${seat} was dealt cards that it was not owed`,
      );
      for (const [index, seen] of cards.entries()) {
        const { place, faceUp } = due[index];
        if (seen) {
          const problem = `${seen.name} did not come from the position that the rules require`;
          demand(seen.place === place, problem);
        } else {
          const visible = faceUp || seat === BOARD || seat === this.#viewerSeat;
          demand(!visible, "a card was dealt and not opened");
        }
        this.#holdings.deal(seat, place, seen);
      }
    }
  }

  /**
   * @param {Step["kind"]} kind
   * @param {number} count
   */
  #expectFromEachSeat(kind, count) {
    const steps = this.#live.map(() => this.#expect(kind));
    for (const seat of this.#live) {
      const complied = steps.some((step) => step.seat === seat && step.cards.length === count);
      demand(complied, `each seat had to give up ${count}`);
    }
    return steps;
  }

  /** The next step that moves cards. Folds and shows before it take effect. */
  #peek() {
    while (this.#steps.length) {
      const [{ kind }] = this.#steps;
      if (kind === "fold") {
        this.#fold(this.#expect(kind).seat);
      } else if (kind === "show") {
        const step = this.#expect(kind);
        this.#holdings.show(step, this.#live.includes(step.seat));
      } else {
        return this.#steps[0];
      }
    }
    throw new OutOfSteps();
  }

  /**
   * Takes the next step, which must be of this kind.
   * @param {Step["kind"]} kind
   */
  #expect(kind) {
    const step = this.#steps.shift();
    if (!step) {
      throw new OutOfSteps();
    }
    demand(step.kind === kind, "cards moved out of the game's order");
    return step;
  }

  /** @param {number} seat */
  #fold(seat) {
    demand(this.#live.includes(seat), `seat ${seat} had no hand to fold`);
    this.#live = this.#live.filter((each) => each !== seat);
    this.#muck += this.#holdings.fold(seat);
  }

  /** How many cards are left in the deck. */
  get #stub() {
    return this.deckSizes[this.deckSizes.length - 1] - this.#top;
  }

  /** @returns {Place} */
  #takeCard() {
    demand(this.#stub > 0, "no card was left to deal");
    const place = `${this.deckSizes.length - 1}/${this.#top}`;
    this.#top++;
    return place;
  }

  #burn() {
    if (this.#stub) {
      this.#top++;
      this.#burns++;
      this.#muck++;
    }
  }

  /** @param {number} size */
  #startDeck(size) {
    this.deckSizes.push(size);
    this.#top = 0;
    this.#burns = 0;
  }
}
