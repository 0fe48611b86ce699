// The JavaScript side of test_verifier.py.

import { followDealing } from "../../libs/js/src/fairness/dealing.js";
import { BadDeal } from "../../libs/js/src/fairness/errors.js";
import { verifyHand } from "../../libs/js/src/fairness/verifier.js";

/** @import * as api from "dealerd/api" */
/** @import { Step } from "../../libs/js/src/fairness/steps.js" */

/**
 * @param {api.TableUpdate[]} updates
 * @param {api.Base64[]} keys
 */
export function verify(updates, keys) {
  return problemOf(() => verifyHand(updates, "p1", keys));
}

/**
 * @param {api.Statement} statement
 * @param {Step[]} steps
 */
export function follow(statement, steps) {
  return problemOf(() => followDealing(statement, steps, undefined));
}

/** @param {() => unknown} check */
async function problemOf(check) {
  try {
    await check();
    return "ok";
  } catch (error) {
    if (error instanceof BadDeal) {
      return error.message;
    }
    throw error;
  }
}
