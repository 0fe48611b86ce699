/**
 * A copy without the fields of later releases. Throws `Refused` at what no room would write.
 * @param {string} name
 * @param {unknown} json
 * @returns {object}
 */
export declare function readMessage(name: string, json: unknown): object;
/**
 * Whether two messages that were read here, or parts of them, are equal.
 * @param {unknown} one
 * @param {unknown} other
 */
export declare function isSame(one: unknown, other: unknown): boolean;
/**
 * An enum value's number, or NaN for a name of a later release.
 * @param {string} name The enum's.
 */
export declare function numberOf(name: string, value?: string): number;
