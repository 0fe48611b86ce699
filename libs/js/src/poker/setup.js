// Everything that is fixed before a hand starts.

import { refuseUnless } from "./errors.js";
import { straddlesOf } from "./straddles.js";

/** @import { Rules } from "./declarations.js" */
/** @import { PostKind } from "./events.js" */
/** @import { Straddlers } from "./straddles.js" */

/**
 * @typedef {object} Lineup
 * @property {{button: number, smallBlind: number, bigBlind: number}} positions 0 is none.
 * @property {number[]} dealtIn By rising seat.
 * @property {number[]} [livePosts]
 * @property {number[]} [deadPosts]
 */

/**
 * A forced bet at its full size.
 * @typedef {{seat: number, kind: PostKind, amount: bigint}} Post
 */

/**
 * @typedef {object} HandSetup
 * @property {Rules} rules
 * @property {[seat: number, chips: bigint][]} stacks By rising seat.
 * @property {number} button It may be an empty seat (F3), and is 0 in a game that has none.
 * @property {Post[]} posts In the order of payment.
 * @property {boolean} lastTwo These are the last two entrants of a tournament (B12).
 */

/**
 * Works out the forced bets (F7-F11, V1).
 * @param {Rules} rules
 * @param {Lineup} lineup
 * @param {Map<number, bigint>} stacks
 * @param {Straddlers & {lastTwo?: boolean}} choices
 * @returns {HandSetup}
 */
export function setUpHand(rules, lineup, stacks, { lastTwo = false, ...willing } = {}) {
  const { dealtIn } = lineup;
  const rising = dealtIn.every((seat, index) => seat > (dealtIn[index - 1] ?? 0));
  refuseUnless(rising && dealtIn.length >= 2, "a hand needs two seats or more, in order");
  /** @type {[number, bigint][]} */
  const chips = dealtIn.map((seat) => [seat, stacks.get(seat) ?? 0n]);
  const haveChips = chips.every(([, stack]) => stack > 0n);
  refuseUnless(haveChips, "everyone who is dealt in needs chips");

  const button = hasButton(rules) ? lineup.positions.button : 0;
  const posts = rules.bigBlindAnte ? [] : postsOf(leftOf(button, dealtIn), "ante", rules.ante);
  if (rules.forced === "button-blind") {
    posts.push(...postsOf([button], "big_blind", rules.bigBlind));
  } else if (rules.forced === "blinds") {
    const inTurn = leftOf(lineup.positions.bigBlind, dealtIn);
    const straddles = straddlesOf(rules, lineup.positions, inTurn, stacks, willing);
    posts.push(...blinds(rules, lineup, straddles));
  }
  const arePlaying = posts.every((post) => dealtIn.includes(post.seat));
  refuseUnless(arePlaying, "only a seat that is dealt in can post");
  return { rules, stacks: chips, button, posts, lastTwo };
}

/**
 * Whether seat order starts left of a button (G3, U6).
 * @param {Rules} rules
 */
export function hasButton(rules) {
  return rules.studButton || !rules.stud;
}

/**
 * Rising seats, turned to start left of `seat` (G3).
 * @param {number} seat
 * @param {number[]} seats
 */
export function leftOf(seat, seats) {
  return [...seats.filter((other) => other > seat), ...seats.filter((other) => other <= seat)];
}

/**
 * @param {number[]} seats
 * @param {PostKind} kind
 * @param {bigint} amount
 * @returns {Post[]}
 */
export function postsOf(seats, kind, amount) {
  return amount ? seats.map((seat) => ({ seat, kind, amount })) : [];
}

/**
 * @param {Rules} rules
 * @param {Lineup} lineup
 * @param {Post[]} straddles
 */
function blinds(rules, { positions, dealtIn, livePosts = [], deadPosts = [] }, straddles) {
  const smallBlind = dealtIn.filter((seat) => seat === positions.smallBlind);
  const live = livePosts.filter((seat) => !straddles.some((post) => post.seat === seat));
  return [
    ...postsOf(smallBlind, "small_blind", rules.smallBlind),
    ...postsOf([positions.bigBlind], "big_blind", rules.bigBlind),
    ...postsOf([positions.bigBlind], "big_blind_ante", rules.bigBlindAnte ? rules.ante : 0n),
    ...straddles,
    ...postsOf(live, "live_post", rules.bigBlind),
    ...postsOf(deadPosts, "dead_post", rules.smallBlind),
  ];
}
