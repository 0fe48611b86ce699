// Where each dealt card can be, as far as one viewer can tell.

import { demand } from "./commitments.js";

export class Holdings {
  hands = new Map();
  inPlay = new Map();

  /** These seats start with no cards. */
  gather(seats) {
    // `held` is what a seat is known to have had, and `handed` how many other cards it got unseen.
    // `kept` has, for each unseen discard, what it may have held before and how many it kept.
    for (const seat of seats) this.hands.set(seat, { count: 0, mayHold: new Set(), held: new Set(), handed: 0, kept: [] });
    this.inPlay.clear();
  }

  deal(seat, place, seen) {
    if (seen) this.putInPlay(seen);
    const hand = this.hands.get(seat);
    if (!hand) return;
    hand.mayHold.add(place);
    hand.held.add(place);
    hand.count++;
  }

  /** Gives the number of cards thrown, as `fold` does. */
  discard(step) {
    const hand = this.hands.get(step.seat);
    const places = new Set(this.giveUp(step));
    if (step.cards.includes(null)) hand.kept.push({ among: places, count: hand.count });
    this.takeOutOfPlay(places);
    return step.cards.length;
  }

  fold(seat) {
    this.takeOutOfPlay(this.hands.get(seat).mayHold);
    return this.hands.get(seat).count;
  }

  exchange(steps) {
    const moving = steps.map((step) => this.giveUp(step));
    for (const [index, step] of steps.entries()) {
      const taker = this.hands.get(step.to);
      moving[index].forEach((place) => taker.mayHold.add(place));
      step.cards.forEach((seen) => (seen ? taker.held.add(seen.place) : taker.handed++));
      taker.count += step.cards.length;
      taker.kept = [];
    }
  }

  show(step, live) {
    const shown = [...this.claim(step)];
    const honest = ({ among, count }) => shown.filter((place) => among.has(place)).length <= count;
    demand(this.hands.get(step.seat).kept.every(honest), `seat ${step.seat} showed a card that it had discarded`);
    // A folded hand is in the muck, so a reshuffle may have given its cards to others.
    if (live) step.cards.filter(Boolean).forEach((seen) => this.putInPlay(seen));
  }

  /** The places that may have left the hand. */
  giveUp(step) {
    const [hand, places] = [this.hands.get(step.seat), this.claim(step)];
    places.forEach((place) => hand.mayHold.delete(place));
    hand.count -= step.cards.length;
    return places.size < step.cards.length ? [...places, ...hand.mayHold] : [...places];
  }

  /** The places of a step's seen cards, which must be ones that could have reached its seat. */
  claim({ seat, cards }) {
    const hand = this.hands.get(seat);
    const places = new Set(cards.filter(Boolean).map((seen) => seen.place));
    const possible = hand && cards.length <= hand.count && places.size === cards.filter(Boolean).length;
    demand(possible && [...places].every((place) => hand.mayHold.has(place)), `seat ${seat} had a card that could not have reached it`);
    for (const place of places) {
      if (!hand.held.has(place)) demand(hand.handed-- > 0, `seat ${seat} had more of others' cards than it got`);
      hand.held.add(place);
      for (const other of this.hands.values()) if (other !== hand) other.mayHold.delete(place);
    }
    return places;
  }

  putInPlay({ name, place }) {
    demand((this.inPlay.get(name) ?? place) === place, `${name} was reshuffled while it was still in play`);
    this.inPlay.set(name, place);
  }

  takeOutOfPlay(places) {
    for (const [name, place] of this.inPlay) if (places.has(place)) this.inPlay.delete(name);
  }
}
