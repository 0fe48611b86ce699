// What the hashes and signatures of "Bytes" in docs/fairness.md are made of.

import { concat, fromBase64, toUtf8, u32 } from "../bytes.js";

/** @import * as api from "dealerd/api" */
/** @import { Bytes } from "../bytes.js" */

export const HASH_BYTES = 32;
const KEY_BYTES = 32;

/** Browsers offer their cryptography only over HTTPS and on localhost. */
export function hasCryptography() {
  return Boolean(crypto.subtle);
}

/** @param {Bytes[]} parts */
export async function sha256(...parts) {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", concat(...parts)));
}

/**
 * It is rejected in a browser that lacks Ed25519, for which no room is to blame.
 * @param {api.Base64 | undefined} publicKey
 * @param {api.Base64 | undefined} signature
 * @param {Bytes[]} parts
 */
export async function isSigned(publicKey, signature, ...parts) {
  const keyBytes = fromBase64(publicKey);
  if (keyBytes.length !== KEY_BYTES) {
    return false;
  }
  const key = await crypto.subtle.importKey("raw", keyBytes, "Ed25519", false, ["verify"]);
  return crypto.subtle.verify("Ed25519", key, fromBase64(signature), concat(...parts));
}

/** @param {string} name */
export function label(name) {
  return toUtf8(`dealerd/v1/${name}\0`);
}

/** @param {Bytes} bytes */
export function sized(bytes) {
  return concat(u32(bytes.length), bytes);
}

export function text(value = "") {
  return sized(toUtf8(value));
}

/**
 * One of the hashes in a row of them.
 * @param {Bytes} hashes
 * @param {number} index
 */
export function hashAt(hashes, index) {
  const start = index < 0 ? hashes.length : index * HASH_BYTES;
  return hashes.subarray(start, start + HASH_BYTES);
}
