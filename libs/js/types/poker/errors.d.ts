/** The rules do not allow this, and the hand is as it was (G5). */
export declare class RuleRefusal extends Error {
}
/** A hand's game, limit, stakes, options or rake are not its table's. */
export declare class WrongTerms extends Error {
}
/** A table has a game or an option that this client does not know, so it cannot judge the hand. */
export declare class UnknownRules extends Error {
}
/**
 * @param {unknown} condition
 * @param {string} problem
 * @returns {asserts condition}
 */
export declare function refuseUnless(condition: unknown, problem: string): asserts condition;
