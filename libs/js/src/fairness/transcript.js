// A hand's transcript: what was public in it, as the plain values that its receipt signs.

import { concat, fromBase64, toBase64, u32, u64 } from "../bytes.js";
import { numberOf } from "../messages/reader.js";
import { kindOf, namesOf } from "../messages/updates.js";
import { SIZES } from "../poker/stakes.js";
import { label, sha256, sized, text } from "./hashes.js";
import { deckDigest } from "./pledges.js";
import { hashStatement } from "./statements.js";

/** @import * as api from "dealerd/api" */
/** @import { Bytes } from "../bytes.js" */

/**
 * A hash is worked out only when the line is encoded.
 * @typedef {bigint | number | boolean | string | Bytes | (() => Promise<Bytes>) | Line} Value
 */

/**
 * An event's kind, and then its values.
 * @typedef {Value[]} Line
 */

/** @typedef {Required<api.Event>} Kinds */

/** @type {{[Kind in keyof Kinds]?: (fact: Kinds[Kind]) => Line}} */
const VALUES = {
  handStarted: startValues,
  deckCut: ({ cuts = [] }) => [cuts.map(({ seat = 0, cut }) => [seat, fromBase64(cut)])],
  posted: (posted) => paymentValues(posted, numberOf("PostKind", posted.kind)),
  cardBurned: () => [],
  cardsDealt: cardValues,
  boardDealt: ({ run = 0, cards }) => [run, namesOf(cards)],
  acted: (acted) => paymentValues(acted, numberOf("ActionKind", acted.kind)),
  betReturned: ({ seat = 0, amount, stack }) => [seat, chips(amount), chips(stack)],
  roundEnded: ({ pots = [] }) => [pots.map((pot) => [chips(pot.amount), pot.contenders ?? []])],
  choiceMade: seatValues,
  cardsDiscarded: ({ seat = 0, count = 0, draw = false }) => [seat, count, draw],
  cardsPassed({ fromSeat = 0, toSeat = 0, count = 0, trade = false }) {
    return [fromSeat, toSeat, count, trade];
  },
  cardsExposed: cardValues,
  tradeOffered: ({ seat = 0, count = 0 }) => [seat, count],
  tradeDeclined: seatValues,
  runsAgreed: ({ runs = 0 }) => [runs],
  reshuffled: (deck) => [numberOf("ReshuffleCause", deck.cause), () => deckDigest(deck)],
  handShown: cardValues,
  handMucked: seatValues,
  handRanked: ({ seat = 0, run = 0, low = false, bestCards = [] }) => [seat, run, low, bestCards],
  potAwarded({ seat = 0, pot = 0, run = 0, low = false, amount }) {
    return [seat, pot, run, low, chips(amount)];
  },
  timedOut: seatValues,
  handEnded({ summary: { voided = false, rake, players = [] } = {} }) {
    const stacks = players.map(({ seat = 0, finishingStack }) => [seat, chips(finishingStack)]);
    return [voided, chips(rake), stacks];
  },
};

/**
 * False for such an event as a change of seats.
 * @param {api.Event} event
 */
export function isPlay(event) {
  return String(kindOf(event)) in VALUES;
}

/**
 * Empty for an event that is no part of the play.
 * @param {api.Event} event
 * @returns {Line}
 */
export function lineOf(event) {
  const kind = kindOf(event);
  const values = kind && valuesOf(kind, /** @type {Kinds} */ (event));
  return values ? [kind.replace(/[A-Z]/g, "_$&").toLowerCase(), ...values] : [];
}

/** @param {api.Event[]} events From a hand's start to its end. */
export async function hashTranscript(events) {
  const lines = await Promise.all(events.filter(isPlay).map(lineOf).map(encode));
  return toBase64(await sha256(label("transcript"), ...lines));
}

/**
 * @template {keyof Kinds} Kind
 * @param {Kind} kind
 * @param {Kinds} event
 */
function valuesOf(kind, event) {
  return VALUES[kind]?.(event[kind]);
}

/**
 * @param {Value} value
 * @returns {Promise<Bytes>}
 */
async function encode(value) {
  if (Array.isArray(value)) {
    return concat(u32(value.length), ...(await Promise.all(value.map(encode))));
  }
  if (typeof value === "function") {
    return sized(await value());
  }
  if (typeof value === "string") {
    return text(value);
  }
  return value instanceof Uint8Array ? sized(value) : u64(String(BigInt(value)));
}

/**
 * @param {api.HandStarted} start
 * @returns {Line}
 */
function startValues(start) {
  const { statement = {}, pledge = {}, stakes = {}, options = {}, rake = {}, players = [] } = start;
  const optionNames = Object.keys(options).sort();
  return [
    () => hashStatement(statement),
    () => deckDigest(start),
    (pledge.redeals ?? []).map((redeal) => fromBase64(redeal)),
    numberOf("Limit", start.limit),
    SIZES.map((size) => chips(stakes[size])),
    optionNames.map((name) => [name, options[name]]),
    [rake.basisPoints ?? 0, chips(rake.cap), rake.noFlopNoDrop ?? false],
    start.smallBlindSeat ?? 0,
    start.bigBlindSeat ?? 0,
    players.map(({ seat = 0, startingStack }) => [seat, chips(startingStack)]),
  ];
}

/**
 * @param {api.Posted | api.Acted} paid
 * @param {number} kind
 */
function paymentValues({ seat = 0, amount, wager, stack }, kind) {
  return [seat, kind, chips(amount), chips(wager), chips(stack)];
}

/** @param {{seat?: number, cards?: api.Card[]}} fact */
function cardValues({ seat = 0, cards }) {
  return [seat, namesOf(cards)];
}

/** @param {{seat?: number}} fact */
function seatValues({ seat = 0 }) {
  return [seat];
}

function chips(amount = "0") {
  return BigInt(amount);
}
