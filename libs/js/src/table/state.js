// A table's public state, kept from a snapshot and the events after it. It needs no poker rules.
// libs/dealerd/client/state.py is the same in Python, and a test holds the two to each other.

import { namesOf } from "../messages/updates.js";

/** @import * as api from "dealerd/api" */

const HIDDEN = "";
const MOST_OF_ANYTHING = 52;

/**
 * A seat that is taken or held.
 * @typedef {object} SeatState
 * @property {number} seat
 * @property {string} playerId
 * @property {string} name
 * @property {bigint} stack
 * @property {api.SeatStatus} status
 * @property {bigint} pendingChips
 * @property {boolean} owesBlinds
 * @property {boolean} inHand Whether it was dealt in to the hand in play and has not folded.
 * @property {bigint} wager
 * @property {string[]} cards In the order in which they came. One that is face down is "".
 * @property {api.MixGame | null} chosenGame In dealer's choice, the game for this player's turns.
 * @property {api.Timestamp | null} heldUntil When a seat held for the waiting list is given up.
 * @property {api.NewTerms | null} newTerms What its player has yet to agree to, with `SitIn`.
 */

/** What everybody at a table can see. The client changes it in place; do not. */
export class TableState {
  /** @param {api.TableSnapshot} snapshot */
  constructor({ table = {}, sequence, seats = [], turns = [], hand, nextGame }) {
    /** @type {api.TableInfo} */
    this.info = table;
    /** The last update that this includes. */
    this.sequence = BigInt(sequence ?? 0);
    /** @type {Map<number, SeatState>} */
    this.seats = new Map(seats.map(seatState).map((seat) => [seat.seat, seat]));
    /** @type {api.Turn[]} */
    this.turns = turns;
    /**
     * In a table's own mix, the next turn as things stand.
     * @type {api.NextGame | null}
     */
    this.nextGame = nextGame ?? null;
    /**
     * How the hand in play started. Null between hands.
     * @type {api.HandStarted | null}
     */
    this.hand = null;
    /** @type {string[][]} */
    this.boards = [];
    /** All the chips in the middle, this round's wagers included. */
    this.pot = 0n;
    if (hand) {
      joinHand(this, hand);
    }
  }

  /** @param {string} playerId */
  seatOf(playerId) {
    return [...this.seats.values()].find((seat) => seat.playerId === playerId) ?? null;
  }
}

/**
 * Applies one event. A kind that is not known changes nothing.
 * @param {TableState} state
 * @param {api.Event} event
 */
export function applyEvent(state, event) {
  applyFrom(EFFECTS, state, event);
}

/** @typedef {Required<api.Event>} Kinds */
/** @typedef {{[Kind in keyof Kinds]?: (state: TableState, what: Kinds[Kind]) => void}} Effects */

/**
 * @param {Effects} effects
 * @param {TableState} state
 * @param {api.Event} event
 */
function applyFrom(effects, state, event) {
  /**
   * @template {keyof Kinds} Kind
   * @param {Kind} kind
   */
  function apply(kind) {
    effects[kind]?.(state, /** @type {Kinds} */ (event)[kind]);
  }
  for (const kind of Object.keys(event)) {
    apply(/** @type {keyof Kinds} */ (kind));
  }
}

/**
 * @param {TableState} state
 * @param {api.HandState} hand
 */
function joinHand(state, { start = {}, seats = [], updates = [] }) {
  state.hand = start;
  for (const player of start.players ?? []) {
    state.pot += BigInt(player.startingStack ?? 0);
  }
  // Cards come from the events: those are what is verified, and have the order of the deal.
  for (const event of updates.flatMap((update) => update.events ?? [])) {
    applyFrom(CARD_EFFECTS, state, event);
  }
  for (const dealt of seats) {
    const seat = seatAt(state, dealt.seat);
    seat.stack = BigInt(dealt.stack ?? 0);
    seat.wager = BigInt(dealt.wager ?? 0);
    seat.inHand = !dealt.folded;
    if (dealt.folded) {
      seat.cards = [];
    }
    state.pot -= seat.stack;
  }
}

/**
 * The events that change the cards on the table, apart from a fold and the end of the hand.
 * @type {Effects}
 */
const CARD_EFFECTS = {
  cardsDealt(state, dealt) {
    seatAt(state, dealt.seat).cards.push(...namesOf(dealt.cards));
  },

  cardsDiscarded(state, discarded) {
    takeHidden(seatAt(state, discarded.seat), discarded.count);
  },

  cardsPassed(state, { fromSeat, toSeat, count = 0 }) {
    takeHidden(seatAt(state, fromSeat), count);
    seatAt(state, toSeat).cards.push(...Array(few(count)).fill(HIDDEN));
  },

  cardsExposed(state, exposed) {
    const seat = seatAt(state, exposed.seat);
    takeHidden(seat, exposed.cards?.length);
    seat.cards.push(...namesOf(exposed.cards));
  },

  boardDealt(state, { run = 0, cards }) {
    while (state.boards.length <= few(run)) {
      state.boards.push([]);
    }
    state.boards[run].push(...namesOf(cards));
  },

  runsAgreed(state, { runs = 0 }) {
    const [board] = state.boards;
    if (board) {
      state.boards = Array.from({ length: few(runs) }, () => [...board]);
    }
  },

  reshuffled(state, { cause }) {
    if (cause === "RESHUFFLE_CAUSE_REDEAL") {
      for (const seat of state.seats.values()) {
        seat.cards = [];
      }
    }
  },

  handShown(state, shown) {
    seatAt(state, shown.seat).cards = namesOf(shown.cards);
  },

  handMucked(state, mucked) {
    seatAt(state, mucked.seat).cards = [];
  },
};

/** @type {Effects} */
const EFFECTS = {
  ...CARD_EFFECTS,

  handStarted(state, started) {
    state.hand = started;
    for (const player of started.players ?? []) {
      const seat = seatAt(state, player.seat);
      seat.stack = BigInt(player.startingStack ?? 0);
      seat.inHand = true;
    }
  },

  posted: pay,

  acted(state, acted) {
    pay(state, acted);
    if (acted.kind === "ACTION_KIND_FOLD") {
      const seat = seatAt(state, acted.seat);
      seat.inHand = false;
      seat.cards = [];
    }
  },

  betReturned(state, returned) {
    const seat = seatAt(state, returned.seat);
    const amount = BigInt(returned.amount ?? 0);
    seat.stack = BigInt(returned.stack ?? 0);
    seat.wager = seat.wager > amount ? seat.wager - amount : 0n;
    state.pot -= amount;
  },

  roundEnded(state) {
    for (const seat of state.seats.values()) {
      seat.wager = 0n;
    }
  },

  handEnded(state, { summary = {} }) {
    for (const player of summary.players ?? []) {
      const seat = seatAt(state, player.seat);
      seat.stack = BigInt(player.finishingStack ?? 0);
      seat.inHand = false;
      seat.wager = 0n;
      seat.cards = [];
    }
    state.hand = null;
    state.boards = [];
    state.pot = 0n;
  },

  seatChanged(state, changed) {
    const seat = seatState(changed);
    const before = state.seats.get(seat.seat);
    if (before?.playerId === seat.playerId) {
      const { inHand, wager, cards } = before;
      Object.assign(before, seat, { inHand, wager, cards });
    } else {
      state.seats.set(seat.seat, seat);
    }
  },

  playerLeft(state, { seat = 0 }) {
    state.seats.delete(seat);
  },

  tableChanged(state, info) {
    state.info = info;
    if (!info.config?.games) {
      state.nextGame = null;
    }
  },
};

/**
 * @param {api.Seat} seat
 * @returns {SeatState}
 */
function seatState(seat) {
  return {
    seat: seat.seat ?? 0,
    playerId: seat.playerId ?? "",
    name: seat.name ?? "",
    stack: BigInt(seat.stack ?? 0),
    status: seat.status ?? "SEAT_STATUS_UNSPECIFIED",
    pendingChips: BigInt(seat.pendingChips ?? 0),
    owesBlinds: seat.owesBlinds ?? false,
    inHand: false,
    wager: 0n,
    cards: [],
    heldUntil: seat.heldUntil ?? null,
    chosenGame: seat.chosenGame ?? null,
    newTerms: seat.newTerms ?? null,
  };
}

/** @param {TableState} state */
function seatAt(state, number = 0) {
  const seat = state.seats.get(number);
  if (!seat) {
    throw new RangeError(`the room told of seat ${number}, which is empty`);
  }
  return seat;
}

/**
 * @param {TableState} state
 * @param {api.Posted | api.Acted} paid
 */
function pay(state, paid) {
  const seat = seatAt(state, paid.seat);
  seat.stack = BigInt(paid.stack ?? 0);
  seat.wager = BigInt(paid.wager ?? 0);
  state.pot += BigInt(paid.amount ?? 0);
}

/**
 * A count of cards or boards. One that no hand has could use up all memory.
 * @param {number} count
 */
function few(count) {
  if (count > MOST_OF_ANYTHING) {
    throw new RangeError(`the room told of ${count} cards or boards`);
  }
  return count;
}

/** @param {SeatState} seat */
function takeHidden(seat, count = 0) {
  for (let taken = 0; taken < count && seat.cards.includes(HIDDEN); taken++) {
    seat.cards.splice(seat.cards.indexOf(HIDDEN), 1);
  }
}
