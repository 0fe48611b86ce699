/**
 * Each field's type. `[]` makes it a list and `{}` a map, and with `?` it may be 0 or empty.
 * @type {Record<string, Record<string, string>>}
 */
export declare const MESSAGES: Record<string, Record<string, string>>;
/**
 * Each value is at the place of its number.
 * @type {Record<string, string[]>}
 */
export declare const ENUMS: Record<string, string[]>;
/** The messages that have one of their fields at most. */
export declare const ONE_OFS: string[];
