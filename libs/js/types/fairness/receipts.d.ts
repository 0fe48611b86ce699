import type * as api from "dealerd/api";
/** @param {api.Receipt} receipt */
export declare function hashReceipt(receipt: api.Receipt): Promise<string>;
/**
 * Checks both signatures. Whether the dealer's key is to be trusted is for the caller.
 * @param {api.Receipt} receipt
 */
export declare function checkReceipt(receipt: api.Receipt): Promise<void>;
/**
 * How two receipts of one table stand to each other. With a gap, the two alone prove nothing.
 * @param {api.Receipt} earlier
 * @param {api.Receipt} later It has the same hand number or a higher one.
 * @returns {Promise<"sound" | "gap" | "new generation" | "fork">}
 */
export declare function linkBetween(earlier: api.Receipt, later: api.Receipt): Promise<"sound" | "gap" | "new generation" | "fork">;
/**
 * The text of a file for `dealerd verify`.
 * @param {api.Receipt[]} receipts
 */
export declare function receiptsFile(receipts: api.Receipt[]): string;
