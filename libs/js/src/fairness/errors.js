// How a check of a deal fails.

/** A deal that does not check out. */
export class BadDeal extends Error {}

/**
 * @param {unknown} condition
 * @param {string} problem
 * @returns {asserts condition}
 */
export function demand(condition, problem) {
  if (!condition) {
    throw new BadDeal(problem);
  }
}
