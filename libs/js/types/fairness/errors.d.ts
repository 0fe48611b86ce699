/** The room sent what no honest one would. */
export declare class BadProof extends Error {
}
/**
 * @param {unknown} condition
 * @param {string} problem
 * @returns {asserts condition}
 */
export declare function demand(condition: unknown, problem: string): asserts condition;
