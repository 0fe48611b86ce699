// A hand's button and blinds, held to the rules and the hand before.

import { demand } from "../fairness/errors.js";
import { isSame } from "../messages/reader.js";
import { hasButton, leftOf, setUpHand } from "../poker/setup.js";

/** @import * as api from "dealerd/api" */
/** @import { Rules } from "../poker/declarations.js" */
/** @import { HandSetup } from "../poker/setup.js" */
/** @import { SeenHand } from "./seen-hand.js" */

/**
 * The hand as it started. Who straddles or posts to be dealt in shows only in `posted`.
 * @param {Rules} rules
 * @param {api.HandStarted} started
 * @param {api.Posted[]} posted
 */
export function setUp(rules, started, posted) {
  const { button = 0, smallBlindSeat: smallBlind = 0, bigBlindSeat: bigBlind = 0 } = started;
  const { players = [] } = started;
  const dealtIn = seatsOf(started);
  demand(arePossible(rules, started), "the button and the blinds are not where the rules allow");

  /** @param {api.PostKind} kind */
  function posters(kind) {
    const seats = posted.filter((post) => post.kind === kind).map((post) => post.seat);
    return rules.tournament ? [] : dealtIn.filter((seat) => seats.includes(seat));
  }

  const blinds = [smallBlind, bigBlind];
  const lineup = {
    positions: { button, smallBlind, bigBlind },
    dealtIn,
    livePosts: posters("POST_KIND_LIVE_POST").filter((seat) => !blinds.includes(seat)),
    deadPosts: posters("POST_KIND_DEAD_POST"),
  };
  const stacks = new Map(players.map((each) => [each.seat ?? 0, BigInt(each.startingStack ?? 0)]));
  const straddlers = posters("POST_KIND_STRADDLE");
  return setUpHand(rules, lineup, stacks, {
    straddlers,
    buttonStraddlers: straddlers.length === 1 ? straddlers : [],
    restraddlers: Object.fromEntries([...stacks].filter(([seat]) => straddlers.includes(seat))),
  });
}

/**
 * While the same players go on with blinds, or without, the next seats are due (F2-F4, F6).
 * @param {api.HandStarted} previous
 * @param {SeenHand} hand
 * @param {HandSetup} setup
 */
export function faultInRotation(previous, { started, hasNewcomers }, { rules, posts }) {
  const follows = BigInt(previous.number ?? 0) + 1n === BigInt(started.number ?? 0);
  const sameKind = previous.button && !previous.bigBlindSeat === !started.bigBlindSeat;
  const samePlayers = !hasNewcomers && isSame(playersOf(previous), playersOf(started));
  if (!hasButton(rules) || !follows || !sameKind || !samePlayers) {
    return "";
  }
  if (!haveMovedOn(rules, previous, started)) {
    return "the button and the blinds did not move on to the next seats";
  }
  const posted = posts.some(({ kind }) => kind === "live_post" || kind === "dead_post");
  return posted ? "a player who had missed no hand was made to post" : "";
}

/**
 * @param {Rules} rules
 * @param {api.HandStarted} previous
 * @param {api.HandStarted} started
 */
function haveMovedOn(rules, previous, started) {
  const { button = 0, smallBlindSeat: small = 0, bigBlindSeat: big = 0 } = started;
  const seats = seatsOf(started);
  const next = (seat = 0) => leftOf(seat, seats)[0];
  if (rules.forced !== "blinds") {
    return button === next(previous.button);
  }
  if (seats.length === 2) {
    return big === next(previous.bigBlindSeat);
  }
  if (small !== next(button)) {
    return false;
  }
  if (rules.movingButton) {
    return button === next(previous.button);
  }
  // F3: after a hand with no small blind, the button is on that empty seat.
  const follows = (seats.includes(button) ? button : 0) === (previous.smallBlindSeat ?? 0);
  return follows && small === previous.bigBlindSeat;
}

/**
 * @param {Rules} rules
 * @param {api.HandStarted} started
 */
function arePossible(rules, started) {
  const { button = 0, smallBlindSeat: small = 0, bigBlindSeat: big = 0 } = started;
  const seats = seatsOf(started);
  if (!hasButton(rules)) {
    return !button && !small && !big;
  }
  if (rules.forced !== "blinds") {
    return seats.includes(button) && !small && !big;
  }
  if (seats.length === 2 && !(button === small && seats.includes(small))) {
    return false; // F4
  }
  const followsSmall = seats.includes(small) && big === leftOf(small, seats)[0];
  return seats.includes(big) && (!small || followsSmall);
}

/** @param {api.HandStarted} started */
function seatsOf({ players = [] }) {
  return players.map(({ seat = 0 }) => seat);
}

/** @param {api.HandStarted} started */
function playersOf({ players = [] }) {
  return players.map(({ seat, playerId }) => [seat, playerId]);
}
