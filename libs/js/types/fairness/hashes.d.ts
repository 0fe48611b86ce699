import type * as api from "dealerd/api";
import type { Bytes } from "../bytes.js";
/** @import * as api from "dealerd/api" */
/** @import { Bytes } from "../bytes.js" */
export declare const HASH_BYTES = 32;
/** Browsers offer their cryptography only over HTTPS and on localhost. */
export declare function hasCryptography(): boolean;
/** @param {Bytes[]} parts */
export declare function sha256(...parts: Bytes[]): Promise<Uint8Array<ArrayBuffer>>;
/**
 * It is rejected in a browser that lacks Ed25519, for which no room is to blame.
 * @param {api.Base64 | undefined} publicKey
 * @param {api.Base64 | undefined} signature
 * @param {Bytes[]} parts
 */
export declare function isSigned(publicKey: api.Base64 | undefined, signature: api.Base64 | undefined, ...parts: Bytes[]): Promise<boolean>;
/** @param {string} name */
export declare function label(name: string): Uint8Array<ArrayBuffer>;
/** @param {Bytes} bytes */
export declare function sized(bytes: Bytes): Uint8Array<ArrayBuffer>;
export declare function text(value?: string): Uint8Array<ArrayBuffer>;
/**
 * One of the hashes in a row of them.
 * @param {Bytes} hashes
 * @param {number} index
 */
export declare function hashAt(hashes: Bytes, index: number): Uint8Array<ArrayBuffer>;
