// Amounts of chips, as people read and write them. They are 64-bit, so they are kept as BigInt.

/** @import * as api from "dealerd/api" */

/** @typedef {bigint | api.Int64 | undefined} Amount */

const WRITTEN_AMOUNT = /^(?<whole>\d+|\d{1,3}(?:,\d{3})+)(?:\.(?<fraction>\d+))?$/;

/** @type {Partial<Record<api.Limit, string>>} */
const LIMIT_NAMES = {
  LIMIT_NO_LIMIT: "No-limit",
  LIMIT_POT_LIMIT: "Pot-limit",
  LIMIT_FIXED_LIMIT: "Limit",
};

/** @param {Amount} amount */
export function big(amount) {
  return BigInt(amount ?? 0);
}

/**
 * Such as "1,250.00".
 * @param {Amount} amount In the currency's smallest unit.
 */
export function formatChips(amount, decimals = 0) {
  const unit = 10n ** BigInt(decimals);
  const whole = (big(amount) / unit).toLocaleString("en-US");
  const fraction = String(big(amount) % unit).padStart(decimals, "0");
  return decimals ? `${whole}.${fraction}` : whole;
}

/**
 * A function that writes amounts in the currency of this table or tournament.
 * @param {{currencyDecimals?: number}} info
 * @returns {(amount: Amount) => string}
 */
export function chipsAt({ currencyDecimals }) {
  return (amount) => formatChips(amount, currencyDecimals);
}

/**
 * Reads what `formatChips` writes. Null if it is not an amount.
 * @param {string} text
 */
export function parseChips(text, decimals = 0) {
  const { whole, fraction = "" } = WRITTEN_AMOUNT.exec(text.trim())?.groups ?? {};
  if (!whole || fraction.length > decimals) {
    return null;
  }
  return BigInt(whole.replaceAll(",", "") + fraction.padEnd(decimals, "0"));
}

/**
 * As `parseChips`, but it throws an error that shows how to write an amount.
 * @param {string} text
 */
export function requireChips(text, decimals = 0) {
  const amount = parseChips(text, decimals);
  if (amount === null) {
    const example = formatChips(1250n * 10n ** BigInt(decimals), decimals);
    throw new Error(`Write an amount like ${example}.`);
  }
  return amount;
}

/**
 * Such as "No-limit 5/10".
 * @param {{limit?: api.Limit, stakes?: api.Stakes}} game
 */
export function describeStakes({ limit = "LIMIT_UNSPECIFIED", stakes = {} }, decimals = 0) {
  const sizes = stakes.smallBet
    ? [stakes.smallBet, stakes.bigBet]
    : [stakes.smallBlind, stakes.bigBlind, stakes.minBet];
  const written = sizes.filter(big).map((size) => formatChips(size, decimals));
  const ante = big(stakes.ante) ? ` ante ${formatChips(stakes.ante, decimals)}` : "";
  return `${LIMIT_NAMES[limit] ?? "Mixed"} ${written.join("/")}${ante}`;
}

/**
 * What a player should know beside the stakes before they sit. Empty if there is nothing.
 * @param {api.TableInfo} info
 */
export function describeCosts(info) {
  const { rake = {}, options = {}, bombPot } = info.config ?? {};
  const chips = chipsAt(info);
  const words = [];
  if (rake.basisPoints) {
    const cap = big(rake.cap) ? `up to ${chips(rake.cap)}` : "uncapped";
    words.push(`Rake ${rake.basisPoints / 100}% ${cap}`);
  }
  if (/^0*[1-9]\d*$/.test(options.hand_cap ?? "")) {
    words.push(`At most ${chips(options.hand_cap)} a player in one hand`);
  }
  if (bombPot) {
    const kind = (bombPot.boards ?? 1) > 1 ? "Double-board bomb pot" : "Bomb pot";
    const hands = bombPot.every === 1 ? "hand" : `${bombPot.every} hands`;
    words.push(`${kind} of ${chips(bombPot.ante)} every ${hands}`);
  }
  return words.join(" · ");
}
