// A table's state, kept from a snapshot and the updates after it. It needs no poker rules.

import { big } from "./amounts.js";

export const kindOf = (event) => Object.keys(event)[0];
const names = (cards = []) => cards.map((card) => card.name ?? "");

export class TableState {
  constructor(snapshot, playerId) {
    this.playerId = playerId;
    this.info = snapshot.table;
    this.sequence = big(snapshot.sequence);
    this.turns = snapshot.turns ?? [];
    this.skew = Date.parse(snapshot.time) - Date.now();
    this.waiting = (snapshot.waitlist ?? []).includes(playerId);
    this.seats = new Map();
    this.preferences = {};
    this.clearHand();
    for (const seat of snapshot.seats ?? []) this.seatChanged(seat);
    // The hand so far is played through again, and the snapshot then has the last word on stacks.
    for (const update of snapshot.hand?.updates ?? []) this.take(update, PLAY);
    for (const seat of snapshot.seats ?? []) this.seatChanged(seat);
    this.confide(snapshot.private);
  }

  get own() {
    return [...this.seats.values()].find((seat) => seat.playerId === this.playerId);
  }

  get prompt() {
    return this.turns.some((turn) => turn.promptId === this.lastPrompt?.id) ? this.lastPrompt : undefined;
  }

  get inHand() {
    return Boolean(this.hand && !this.ended && this.own?.dealtIn && !this.own.folded);
  }

  apply(update) {
    this.sequence = big(update.sequence);
    this.take(update, EFFECTS);
    if (update.turns) this.turns = update.turns.turns ?? [];
    this.confide(update.private);
  }

  take(update, effects) {
    for (const event of update.events ?? []) {
      const fact = event[kindOf(event)];
      effects[kindOf(event)]?.(this, fact, this.seats.get(fact.seat));
    }
    if (this.hand && this.updates.at(-1)?.events?.some((event) => event.handEnded) !== true) this.updates.push(update);
  }

  confide(parts = []) {
    for (const part of parts) {
      if (part.holding) this.holding = part.holding.names ?? [];
      if (part.preferences) this.preferences = part.preferences;
      if (part.advanceAction) this.advance = part.advanceAction;
      if (part.prompt) this.lastPrompt = part.prompt;
    }
  }

  /** A finished hand stays on the felt until the next one starts. */
  clearHand() {
    Object.assign(this, { hand: undefined, ended: false, updates: [], boards: [[]], pots: [], pot: 0n, holding: [], advance: {} });
    for (const seat of this.seats.values()) Object.assign(seat, outOfHand());
  }

  seatChanged(changed) {
    const before = this.seats.get(changed.seat);
    const inHand = before?.playerId === changed.playerId ? before : outOfHand();
    const { status, heldUntil, owesBlinds, pendingChips } = changed;
    this.seats.set(changed.seat, { ...inHand, ...changed, status, heldUntil, owesBlinds, pendingChips, stack: big(changed.stack) });
  }
}

const outOfHand = () => ({ dealtIn: false, folded: false, wager: 0n, cards: [], said: "", won: 0n, readings: [], winning: [] });

function pay(state, fact, seat) {
  seat.stack = big(fact.stack);
  seat.wager = big(fact.wager);
  state.pot += big(fact.amount);
}

function takeHidden(seat, count = 0) {
  for (let index; count-- > 0 && (index = seat.cards.indexOf("")) >= 0; ) seat.cards.splice(index, 1);
}

const SAID = { FOLD: "Fold", CHECK: "Check", CALL: "Call", BET: "Bet", RAISE: "Raise", BRING_IN: "Bring-in" };

const PLAY = {
  handStarted(state, started) {
    state.clearHand();
    state.hand = started;
    for (const player of started.players) {
      Object.assign(state.seats.get(player.seat), { dealtIn: true, stack: big(player.startingStack) });
    }
  },
  posted: pay,
  acted(state, acted, seat) {
    pay(state, acted, seat);
    seat.said = SAID[acted.kind.replace("ACTION_KIND_", "")];
    if (acted.kind === "ACTION_KIND_FOLD") Object.assign(seat, { folded: true, cards: [] });
  },
  betReturned(state, returned, seat) {
    seat.stack = big(returned.stack);
    seat.wager = seat.wager > big(returned.amount) ? seat.wager - big(returned.amount) : 0n;
    state.pot -= big(returned.amount);
  },
  roundEnded(state, ended) {
    state.pots = ended.pots ?? [];
    for (const seat of state.seats.values()) Object.assign(seat, { wager: 0n, said: "" });
  },
  cardsDealt: (state, dealt, seat) => seat.cards.push(...names(dealt.cards)),
  boardDealt: (state, dealt) => state.boards[dealt.run ?? 0].push(...names(dealt.cards)),
  runsAgreed(state, agreed) {
    if (agreed.runs === 2) state.boards.push([...state.boards[0]]);
  },
  cardsDiscarded(state, discarded, seat) {
    takeHidden(seat, discarded.count);
    if (discarded.draw) seat.said = discarded.count ? `Draws ${discarded.count}` : "Pat";
  },
  cardsPassed(state, passed) {
    takeHidden(state.seats.get(passed.fromSeat), passed.count);
    state.seats.get(passed.toSeat).cards.push(...Array(passed.count).fill(""));
  },
  cardsExposed(state, exposed, seat) {
    takeHidden(seat, exposed.cards.length);
    seat.cards.push(...names(exposed.cards));
  },
  tradeOffered: (state, offered, seat) => (seat.said = `Offers ${offered.count}`),
  reshuffled(state, { cause }) {
    if (cause === "RESHUFFLE_CAUSE_REDEAL") for (const seat of state.seats.values()) seat.cards = [];
  },
  handShown: (state, shown, seat) => (seat.cards = names(shown.cards)),
  handMucked: (state, mucked, seat) => Object.assign(seat, { folded: true, cards: [], said: "Muck" }),
  handRanked: (state, ranked, seat) => seat.readings.push(ranked),
  potAwarded(state, award, seat) {
    seat.won += big(award.amount);
    const reading = seat.readings.find((each) => each.low === award.low && each.run === award.run);
    if (reading && !seat.winning.includes(reading)) seat.winning.push(reading);
  },
  handEnded(state, { summary }) {
    state.ended = true;
    for (const player of summary.players) Object.assign(state.seats.get(player.seat), { stack: big(player.finishingStack), wager: 0n });
  },
};

const EFFECTS = {
  ...PLAY,
  seatChanged(state, seat) {
    state.seatChanged(seat);
    if (seat.playerId === state.playerId) state.waiting = false;
  },
  playerLeft: (state, left) => state.seats.delete(left.seat),
  tableChanged: (state, info) => (state.info = info),
};
