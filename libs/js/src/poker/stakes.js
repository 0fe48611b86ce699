// From the sizes that a table names to all the sizes of a game (F1, F8, U1, V1, V7).

import { max } from "./chips.js";
import { WrongTerms } from "./errors.js";

/** @import { Rules, Size, Stakes } from "./declarations.js" */

/** @type {Stakes} */
export const NO_STAKES = {
  smallBlind: 0n,
  bigBlind: 0n,
  ante: 0n,
  bringIn: 0n,
  smallBet: 0n,
  bigBet: 0n,
  minBet: 0n,
};
export const SIZES = /** @type {Size[]} */ (Object.keys(NO_STAKES));

/**
 * The rules with the named sizes that they use, and the rest derived from those.
 * @param {Rules} rules
 * @param {Partial<Stakes>} sizes
 * @returns {Rules}
 */
export function withStakes(rules, sizes) {
  const used = sizesOf(rules);
  /** @type {Partial<Stakes>} */
  const named = Object.fromEntries(used.map((size) => [size, sizes[size]]));
  let unit = named[used[0]] ?? unitOf(named);
  let ante = 0n;
  if (rules.forced === "button-blind") {
    ante = named.ante ?? unit;
    unit = named.bigBlind ?? ante;
  } else if (rules.forced === "ante") {
    ante = max(1n, unit / 10n);
  } else if (rules.bigBlindAnte) {
    ante = named.bigBlind ?? unit;
  }

  const derived = {
    smallBlind: (named.bigBlind ?? unit) / 2n,
    bigBlind: unit,
    ante,
    bringIn: unit / 2n,
    smallBet: unit,
    bigBet: 2n * (named.smallBet ?? unit),
    minBet: unit,
  };
  const staked = { ...rules };
  for (const size of used) {
    staked[size] = named[size] ?? derived[size];
  }
  return staked;
}

/**
 * In a mix the stakes name the fixed-limit sizes, and the ante is for stud only (V7).
 * @param {Rules[]} games
 * @param {Partial<Stakes>} sizes
 */
export function withMixedStakes(games, sizes) {
  const { smallBet } = withStakes(games[0], sizes);
  return games.map((rules) => {
    if (rules.limit !== "fl") {
      return withStakes(rules, { bigBlind: max(1n, smallBet / 2n) });
    }
    return withStakes(rules, { ...sizes, smallBet, ante: rules.stud ? sizes.ante : undefined });
  });
}

/**
 * The sizes that a game uses. All others can follow from the first.
 * @param {Rules} rules
 * @returns {Size[]}
 */
function sizesOf(rules) {
  /** @type {Size[]} */
  const bets = rules.limit === "fl" ? ["smallBet", "bigBet"] : [];
  if (rules.forced === "button-blind") {
    return ["ante", "bigBlind", ...bets];
  }
  if (rules.forced === "blinds") {
    return [...bets, "bigBlind", "smallBlind", "ante"];
  }
  if (rules.limit !== "fl") {
    return ["minBet", "ante"];
  }
  return rules.stud ? [...bets, "ante", "bringIn"] : [...bets, "ante"];
}

/** @param {Partial<Stakes>} named */
function unitOf(named) {
  const unit = named.bigBlind ?? named.smallBet;
  if (unit !== undefined) {
    return unit;
  }
  if (named.bigBet !== undefined) {
    return named.bigBet / 2n;
  }
  if (named.smallBlind !== undefined) {
    return 2n * named.smallBlind;
  }
  throw new WrongTerms("the table names no stakes");
}
