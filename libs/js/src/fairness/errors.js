// How a check of a hand fails.

/** The room sent what no honest one would. */
export class BadProof extends Error {}

/**
 * @param {unknown} condition
 * @param {string} problem
 * @returns {asserts condition}
 */
export function demand(condition, problem) {
  if (!condition) {
    throw new BadProof(problem);
  }
}
