// The JavaScript side of test_messages.py.

import { Refused } from "../../libs/js/src/index.js";
import { readMessage } from "../../libs/js/src/messages/reader.js";
import * as declared from "../../libs/js/src/messages/schema.js";

export function schema() {
  return declared;
}

/**
 * @param {string} name
 * @param {string} text
 */
export function read(name, text) {
  try {
    return JSON.stringify(readMessage(name, JSON.parse(text)));
  } catch (error) {
    return error instanceof Refused ? `Refused ${error.code}: ${error.message}` : String(error);
  }
}
