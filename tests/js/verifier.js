// The JavaScript side of test_verifier.py.

import { followDealing } from "../../libs/js/src/fairness/dealing.js";
import { BadProof } from "../../libs/js/src/fairness/errors.js";
import { verifyDeal } from "../../libs/js/src/fairness/verifier.js";

/** @import * as api from "dealerd/api" */
/** @import { Step } from "../../libs/js/src/fairness/steps.js" */

/** @param {api.TableUpdate[]} updates */
export function verify(updates) {
  return problemOf(() => verifyDeal(updates, "p1"));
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
    if (error instanceof BadProof) {
      return error.message;
    }
    throw error;
  }
}
