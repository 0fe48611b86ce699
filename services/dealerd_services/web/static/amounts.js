// Amounts are 64-bit, so they arrive as text and are kept as BigInt.

export const big = (value) => BigInt(value ?? 0);

export function chips(amount, decimals = 0) {
  const unit = 10n ** BigInt(decimals);
  const whole = (big(amount) / unit).toLocaleString("en-US");
  return decimals ? `${whole}.${String(big(amount) % unit).padStart(decimals, "0")}` : whole;
}

export function parseChips(text, decimals = 0) {
  const match = /^(\d+|\d{1,3}(?:,\d{3})+)(?:\.(\d+))?$/.exec(text.trim());
  if (!match || (match[2] ?? "").length > decimals) {
    throw new Error(`Write an amount like ${chips(1250n * 10n ** BigInt(decimals), decimals)}.`);
  }
  return BigInt(match[1].replaceAll(",", "") + (match[2] ?? "").padEnd(decimals, "0"));
}

export const clamp = (value, least, most) => (value < least ? least : value > most ? most : value);

const LIMITS = { LIMIT_NO_LIMIT: "No-limit", LIMIT_POT_LIMIT: "Pot-limit", LIMIT_FIXED_LIMIT: "Limit" };

/** Such as "No-limit 5/10". */
export function describeStakes({ limit, stakes = {} }, decimals) {
  const sizes = stakes.smallBet ? [stakes.smallBet, stakes.bigBet] : [stakes.smallBlind, stakes.bigBlind, stakes.minBet];
  const named = sizes.filter((size) => big(size)).map((size) => chips(size, decimals));
  const ante = big(stakes.ante) ? ` ante ${chips(stakes.ante, decimals)}` : "";
  return `${LIMITS[limit] ?? "Mixed"} ${named.join("/")}${ante}`;
}
