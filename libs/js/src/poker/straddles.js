// Who straddles, and for how much (F9-F11).

import { keptOf } from "./chips.js";

/** @import { Rules } from "./declarations.js" */
/** @import { Lineup, Post } from "./setup.js" */

/**
 * The seats that would straddle.
 * @typedef {object} Straddlers
 * @property {number[]} [straddlers] Left of the big blind (F9).
 * @property {number[]} [buttonStraddlers] On the button (F10).
 * @property {Record<number, bigint>} [restraddlers] Each one's largest re-straddle (F11).
 */

/**
 * In the order of posting. None is ever posted short.
 * @param {Rules} rules
 * @param {Lineup["positions"]} positions
 * @param {number[]} seats Those dealt in, starting left of the big blind.
 * @param {Map<number, bigint>} stacks
 * @param {Straddlers} willing
 * @returns {Post[]}
 */
export function straddlesOf(rules, { button, smallBlind, bigBlind }, seats, stacks, willing) {
  const { straddlers = [], buttonStraddlers = [], restraddlers = {} } = willing;
  if (seats.length < 3) {
    return [];
  }
  const ante = rules.bigBlindAnte ? 0n : rules.ante;

  /**
   * @param {number} seat
   * @param {bigint} amount
   */
  function canPost(seat, amount) {
    const stack = stacks.get(seat) ?? 0n;
    const mayPost = seats.includes(seat) && seat !== smallBlind && seat !== bigBlind;
    return mayPost && stack - keptOf(rules, stack) - ante >= amount;
  }

  let amount = 2n * rules.bigBlind;
  if (rules.buttonStraddle && buttonStraddlers.includes(button) && canPost(button, amount)) {
    return [{ seat: button, kind: "straddle", amount }];
  }

  /** @type {Post[]} */
  const posts = [];
  for (const seat of seats.slice(0, rules.straddle ? 1 + rules.restraddles : 0)) {
    const wishes = posts.length ? (restraddlers[seat] ?? 0n) >= amount : straddlers.includes(seat);
    if (!wishes || !canPost(seat, amount)) {
      break;
    }
    posts.push({ seat, kind: "straddle", amount });
    amount *= 2n;
  }
  return posts;
}
