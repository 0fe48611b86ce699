/** @param {bigint[]} amounts */
export declare function min(...amounts: bigint[]): bigint;
/** @param {bigint[]} amounts */
export declare function max(...amounts: bigint[]): bigint;
/** @param {bigint[]} amounts */
export declare function sum(amounts: bigint[]): bigint;
/** @param {Iterable<bigint>} amounts */
export declare function largestFirst(amounts: Iterable<bigint>): bigint[];
/**
 * Equal shares, with the odd chips one each to the first (P4, P5, C3).
 * @param {bigint} amount
 * @param {number} ways
 */
export declare function divide(amount: bigint, ways: number): bigint[];
/**
 * The part of a starting stack that stays out of the hand (C5).
 * @param {{handCap: number}} rules
 * @param {bigint} stack
 */
export declare function keptOf({ handCap }: {
    handCap: number;
}, stack: bigint): bigint;
