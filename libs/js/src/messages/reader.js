// Reads the room's JSON, which is not to be trusted. What is shown and what is checked are both
// the copy made here, in which each value has one spelling and each object one order.

import { Refused } from "../transport/refused.js";
import { ENUMS, MESSAGES, ONE_OFS } from "./schema.js";

const WHOLE_NUMBER = /^(0|-?[1-9]\d{0,19})$/;
// The bits after the last byte are 0.
const BASE64 = /^[A-Za-z0-9+/]*([AQgw]==|[AEIMQUYcgkosw048]=)?$/;
const ENUM_NAME = /^[A-Z][A-Z0-9_]*$/;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?Z$/;

/** @type {Record<string, (value: unknown) => boolean>} */
const SCALARS = {
  bool: (value) => typeof value === "boolean",
  bytes: (value) => matches(value, BASE64) && value.length % 4 === 0,
  double: (value) => Number.isFinite(value),
  int32: (value) => typeof value === "number" && Object.is(value, value | 0),
  uint32: (value) => typeof value === "number" && Object.is(value, value >>> 0),
  int64: (value) => matches(value, WHOLE_NUMBER) && fits(value, BigInt.asIntN),
  uint64: (value) => matches(value, WHOLE_NUMBER) && fits(value, BigInt.asUintN),
  // Half of a surrogate pair would be hashed as another character.
  string: (value) => typeof value === "string" && !/\p{Surrogate}/u.test(value),
  timestamp: (value) => matches(value, TIMESTAMP),
};

/**
 * A copy without the fields of later releases. Throws `Refused` at what no room would write.
 * @param {string} name
 * @param {unknown} json
 * @returns {object}
 */
export function readMessage(name, json) {
  const fields = readObject(json, name);
  refuseUnless(!ONE_OFS.includes(name) || Object.keys(fields).length <= 1, name);
  /** @type {Record<string, unknown>} */
  const message = {};
  for (const [field, type] of Object.entries(MESSAGES[name])) {
    if (Object.hasOwn(fields, field)) {
      message[field] = readField(type, fields[field], `${name}.${field}`);
    }
  }
  return message;
}

/**
 * Whether two messages that were read here, or parts of them, are equal.
 * @param {unknown} one
 * @param {unknown} other
 */
export function isSame(one, other) {
  return one === other || JSON.stringify(one) === JSON.stringify(other);
}

/**
 * An enum value's number, or NaN for a name of a later release.
 * @param {string} name The enum's.
 */
export function numberOf(name, value = ENUMS[name][0]) {
  return ENUMS[name].includes(value) ? ENUMS[name].indexOf(value) : Number(value);
}

/**
 * @param {string} type
 * @param {unknown} json
 * @param {string} where
 */
function readField(type, json, where) {
  if (type.endsWith("?")) {
    return readValue(type.slice(0, -1), json, where);
  }
  const value = readValue(type, json, where);
  refuseUnless(!isDefault(type, value), where);
  return value;
}

/**
 * @param {string} type
 * @param {unknown} json
 * @param {string} where
 * @returns {unknown}
 */
function readValue(type, json, where) {
  if (type.endsWith("[]")) {
    refuseUnless(Array.isArray(json), where);
    return json.map((item) => readValue(type.slice(0, -2), item, where));
  }
  if (type.endsWith("{}")) {
    const map = readObject(json, where);
    const keys = Object.keys(map).sort();
    const read = (/** @type {string} */ key) => readValue(type.slice(0, -2), map[key], where);
    return Object.fromEntries(keys.map((key) => [key, read(key)]));
  }
  if (type in MESSAGES) {
    return readMessage(type, json);
  }
  if (type in ENUMS) {
    // A `web` that is older than the table gives a new value by its number.
    const isNew = SCALARS.int32(json) && !ENUMS[type][Number(json)];
    refuseUnless(isNew || matches(json, ENUM_NAME), where);
    return String(json);
  }
  refuseUnless(SCALARS[type](json), where);
  return json;
}

/**
 * @param {unknown} json
 * @param {string} where
 */
function readObject(json, where) {
  const isObject = typeof json === "object" && json !== null && !Array.isArray(json);
  refuseUnless(isObject && !Object.hasOwn(json, "__proto__"), where);
  return /** @type {Record<string, unknown>} */ (json);
}

/**
 * @param {string} type
 * @param {unknown} value
 */
function isDefault(type, value) {
  if (type.endsWith("[]") || type.endsWith("{}")) {
    return Object.keys(Object(value)).length === 0;
  }
  return !value || value === (type.endsWith("int64") ? "0" : ENUMS[type]?.[0]);
}

/**
 * @param {unknown} value
 * @param {RegExp} pattern
 * @returns {value is string}
 */
function matches(value, pattern) {
  return typeof value === "string" && pattern.test(value);
}

/**
 * @param {string} digits
 * @param {(bits: number, number: bigint) => bigint} wrap
 */
function fits(digits, wrap) {
  return wrap(64, BigInt(digits)) === BigInt(digits);
}

/**
 * @param {unknown} condition
 * @param {string} where
 * @returns {asserts condition}
 */
function refuseUnless(condition, where) {
  if (!condition) {
    throw new Refused({ code: "data_loss", message: `the room sent a malformed ${where}` });
  }
}
