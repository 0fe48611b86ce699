// The stakes of each game in a mix of a table's own (V8).

import { max } from "./chips.js";
import { WrongTerms } from "./errors.js";
import { withStakes } from "./stakes.js";

/** @import { Rules, Stakes } from "./declarations.js" */

/**
 * Each game with the stakes that it names, or else with its share of the table's.
 * @param {Rules[]} games
 * @param {Partial<Stakes>[]} own What each names.
 * @param {Partial<Stakes>} sizes What the table names.
 */
export function withOwnStakes(games, own, sizes) {
  const sharing = games.filter((_, place) => !Object.keys(own[place]).length);
  return games.map((rules, place) =>
    withStakes(rules, sharing.includes(rules) ? shareOf(rules, sharing, sizes) : own[place]),
  );
}

/**
 * The blinds are those of no-limit and pot-limit, where a big blind is half a small bet.
 * @param {Rules} rules
 * @param {Rules[]} sharing
 * @param {Partial<Stakes>} sizes
 */
function shareOf(rules, sharing, sizes) {
  const allFixed = sharing.every(({ limit }) => limit === "fl");
  const bigBlind = sizes.bigBlind || 2n * (sizes.smallBlind ?? 0n);
  const smallBet = sizes.smallBet || (sizes.bigBet ?? 0n) / 2n;
  if (!bigBlind && !smallBet) {
    throw new WrongTerms("the table names no stakes");
  }

  const share = { ...sizes };
  if (rules.limit === "fl") {
    share.smallBet = smallBet || (allFixed ? bigBlind : 2n * bigBlind);
    if (!allFixed || rules.forced !== "blinds") {
      share.smallBlind = undefined;
      share.bigBlind = undefined;
    }
  } else {
    share.bigBlind = bigBlind || max(1n, smallBet / 2n);
    share.minBet = share.bigBlind;
  }
  const kinds = ["ante", "blinds", "button-blind"];
  const paysAnte = kinds.find((kind) => sharing.some(({ forced }) => forced === kind));
  return rules.forced === paysAnte ? share : { ...share, ante: undefined };
}
