// Deals a hand again on paper, by "Positions" in docs/fairness.md.
// A step's cards are { name, place } where the viewer saw them, and otherwise null.

import { demand } from "./commitments.js";
import { Holdings } from "./holdings.js";

const BOARD = 0;
class OutOfSteps extends Error {}

/** Gives the size that each deck must have had. */
export function followDealing(statement, steps, viewer) {
  const dealing = new Dealing(statement, steps, viewer);
  try {
    for (;;) dealing.phase();
  } catch (error) {
    if (error instanceof OutOfSteps) return dealing.sizes;
    throw error;
  }
}

class Dealing {
  constructor(statement, steps, viewer) {
    const seats = statement.seats.map((each) => each.seat);
    const button = statement.button ?? 0;
    Object.assign(this, { statement, viewer, steps: [...steps], sizes: [], twice: false });
    this.live = [...seats.filter((seat) => seat > button), ...seats.filter((seat) => seat <= button)];
    this.holdings = new Holdings();
    this.startAfresh();
  }

  startAfresh() {
    Object.assign(this, { phases: this.statement.dealing.split(" "), muck: 0, fresh: true });
    this.holdings.gather(this.live);
    this.reshuffle(this.statement.deckSize);
  }

  phase() {
    const upcoming = this.peek();
    demand(this.phases.length, "cards moved after the game's last phase");
    const [verb, argument] = this.phases[0].split(":");
    if (verb === "board" && upcoming.kind === "runTwice") {
      demand(!this.twice && this.phases.every((each) => each.startsWith("board")), "the board cannot be run twice here");
      this.steps.shift();
      Object.assign(this, { twice: true, phases: [...this.phases, ...this.phases] });
      return;
    }
    this.phases.shift();
    if (verb === "deal") this.deal([...argument]);
    if (verb === "board") this.dealBoard(Number(argument));
    if (verb === "draw") this.draw(Number(argument ?? 0));
    if (verb === "discard") this.oneEach("discard", Number(argument)).forEach((step) => (this.muck += this.holdings.discard(step)));
    if (verb === "pass") this.pass(Number(argument));
    while (verb === "trade" && this.peek().kind === "give") this.trade();
    if (verb === "redeal" && upcoming.kind === "redeal") {
      this.steps.shift();
      this.startAfresh();
    }
  }

  deal(faces) {
    let seats = this.live;
    const needed = seats.length * faces.length;
    if (!this.fresh && this.stub > needed) this.burn();
    else if (!this.fresh) {
      this.muck -= this.burns;
      this.reshuffle(this.stub + this.burns);
      if (this.stub < needed) seats = [BOARD];
    }
    this.fresh = false;
    const owed = new Map(seats.map((seat) => [seat, []]));
    for (const face of faces) for (const seat of seats) owed.get(seat).push({ place: this.take(), up: face === "u" });
    this.handOut(owed);
  }

  dealBoard(count) {
    this.burn();
    this.handOut(new Map([[BOARD, Array.from({ length: count }, () => ({ place: this.take() }))]]));
  }

  draw(fewer) {
    this.burn();
    for (const seat of [...this.live]) {
      const step = this.expect("discard");
      demand(step.seat === seat, `seat ${seat} was next to draw`);
      const thrown = this.holdings.discard(step);
      const due = Array.from({ length: thrown - fewer }, () => {
        if (!this.stub) {
          this.reshuffle(this.muck);
          this.muck = 0;
        }
        return { place: this.take() };
      });
      this.muck += thrown;
      this.handOut(new Map([[seat, due]]));
    }
  }

  pass(count) {
    const steps = this.oneEach("give", count);
    const leftOf = (seat) => this.live[(this.live.indexOf(seat) + 1) % this.live.length];
    demand(steps.every((step) => step.to === leftOf(step.seat)), "cards were not passed to the left");
    this.holdings.exchange(steps);
  }

  trade() {
    const [offer, answer] = [this.expect("give"), this.expect("give")];
    const mutual = offer.to === answer.seat && answer.to === offer.seat && offer.seat !== offer.to;
    const live = this.live.includes(offer.seat) && this.live.includes(offer.to);
    demand(mutual && live && offer.cards.length === answer.cards.length, "a trade was uneven");
    this.holdings.exchange([offer, answer]);
  }

  handOut(owed) {
    while ([...owed.values()].some((due) => due.length)) {
      const { seat, cards } = this.expect("deal");
      demand(cards.length && cards.length <= (owed.get(seat)?.length ?? 0), `seat ${seat} was dealt cards that it was not owed`);
      for (const seen of cards) {
        const { place, up } = owed.get(seat).shift();
        demand(seen || !(up || seat === BOARD || seat === this.viewer), "a card was dealt and not opened");
        demand(!seen || seen.place === place, `${seen?.name} did not come from the position that the rules require`);
        this.holdings.deal(seat, place, seen);
      }
    }
  }

  oneEach(kind, count) {
    const steps = this.live.map(() => this.expect(kind));
    demand(this.live.every((seat) => steps.some((step) => step.seat === seat && step.cards.length === count)), `each seat had to give up ${count}`);
    return steps;
  }

  /** The next step that moves cards. Folds and shows before it take effect. */
  peek() {
    while (["fold", "show"].includes(this.steps[0]?.kind)) {
      const step = this.steps.shift();
      if (step.kind === "fold") {
        demand(this.live.includes(step.seat), `seat ${step.seat} had no hand to fold`);
        this.live = this.live.filter((seat) => seat !== step.seat);
        this.muck += this.holdings.fold(step.seat);
      } else this.holdings.show(step, this.live.includes(step.seat));
    }
    if (!this.steps.length) throw new OutOfSteps();
    return this.steps[0];
  }

  expect(kind) {
    if (!this.steps.length) throw new OutOfSteps();
    demand(this.steps[0].kind === kind, "cards moved out of the game's order");
    return this.steps.shift();
  }

  get stub() {
    return this.sizes.at(-1) - this.top;
  }

  take() {
    demand(this.stub > 0, "no card was left to deal");
    return `${this.sizes.length - 1}/${this.top++}`;
  }

  burn() {
    if (this.stub) Object.assign(this, { top: this.top + 1, burns: this.burns + 1, muck: this.muck + 1 });
  }

  reshuffle(size) {
    this.sizes.push(size);
    this.top = this.burns = 0;
  }
}
