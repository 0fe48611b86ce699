// Byte strings, and the text that carries them.

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

/** @param {string} text */
export function toUtf8(text) {
  return new TextEncoder().encode(text);
}

/** @param {Bytes} bytes */
export function fromUtf8(bytes) {
  return new TextDecoder().decode(bytes);
}

/** @param {Bytes} bytes */
export function toBase64(bytes) {
  return btoa(String.fromCharCode(...bytes));
}

/** Reads either alphabet, with or without padding. */
export function fromBase64(text = "") {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) {
    bytes[index] = binary.charCodeAt(index);
  }
  return bytes;
}

/** Bytes that are in base64, as people and files have them. */
export function toHex(base64 = "") {
  return Array.from(fromBase64(base64), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {number} count */
export function randomBytes(count) {
  return crypto.getRandomValues(new Uint8Array(count));
}

/** @param {Bytes[]} parts */
export function concat(...parts) {
  const joined = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let start = 0;
  for (const part of parts) {
    joined.set(part, start);
    start += part.length;
  }
  return joined;
}

/**
 * @param {Bytes} one
 * @param {Bytes} other
 */
export function equalBytes(one, other) {
  return one.length === other.length && one.every((byte, index) => byte === other[index]);
}

/** Four bytes, big-endian. */
export function u32(number = 0) {
  return Uint8Array.of(number >>> 24, number >>> 16, number >>> 8, number);
}

/** Eight bytes, big-endian, of a number in decimal. */
export function u64(number = "0") {
  const bytes = new Uint8Array(8);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(number));
  return bytes;
}
