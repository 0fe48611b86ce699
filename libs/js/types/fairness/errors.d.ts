/** A deal that does not check out. */
export declare class BadDeal extends Error {
}
/**
 * @param {unknown} condition
 * @param {string} problem
 * @returns {asserts condition}
 */
export declare function demand(condition: unknown, problem: string): asserts condition;
