export type Bytes = Uint8Array<ArrayBuffer>;
/** @typedef {Uint8Array<ArrayBuffer>} Bytes */
/** @param {string} text */
export declare function toUtf8(text: string): Uint8Array<ArrayBuffer>;
/** @param {Bytes} bytes */
export declare function fromUtf8(bytes: Bytes): string;
/** @param {Bytes} bytes */
export declare function toBase64(bytes: Bytes): string;
/** Reads either alphabet, with or without padding. */
export declare function fromBase64(text?: string): Uint8Array<ArrayBuffer>;
/** Bytes that are in base64, as people and files have them. */
export declare function toHex(base64?: string): string;
/** @param {number} count */
export declare function randomBytes(count: number): Uint8Array<ArrayBuffer>;
/** @param {Bytes[]} parts */
export declare function concat(...parts: Bytes[]): Uint8Array<ArrayBuffer>;
/**
 * @param {Bytes} one
 * @param {Bytes} other
 */
export declare function equalBytes(one: Bytes, other: Bytes): boolean;
/** Four bytes, big-endian. */
export declare function u32(number?: number): Uint8Array<ArrayBuffer>;
/** Eight bytes, big-endian, of a number in decimal. */
export declare function u64(number?: string): Uint8Array<ArrayBuffer>;
