// Arithmetic on chips, which are BigInt.

/** @param {bigint[]} amounts */
export function min(...amounts) {
  return largestFirst(amounts)[amounts.length - 1];
}

/** @param {bigint[]} amounts */
export function max(...amounts) {
  return largestFirst(amounts)[0];
}

/** @param {bigint[]} amounts */
export function sum(amounts) {
  return amounts.reduce((total, amount) => total + amount, 0n);
}

/** @param {Iterable<bigint>} amounts */
export function largestFirst(amounts) {
  return [...amounts].sort((one, other) => Number(other - one));
}

/**
 * Equal shares, with the odd chips one each to the first (P4, P5, C3).
 * @param {bigint} amount
 * @param {number} ways
 */
export function divide(amount, ways) {
  const share = amount / BigInt(ways);
  const odd = amount % BigInt(ways);
  return Array.from({ length: ways }, (_, index) => (index < odd ? share + 1n : share));
}

/**
 * The part of a starting stack that stays out of the hand (C5).
 * @param {{handCap: number}} rules
 * @param {bigint} stack
 */
export function keptOf({ handCap }, stack) {
  return handCap ? max(0n, stack - BigInt(handCap)) : 0n;
}
