// The bar under a seat that is deciding.

import { h } from "../dom.js";

/** @import * as api from "dealerd/api" */

const DEADLINES_KEPT = 20;

/**
 * When each deadline was first drawn. A turn does not say when it began, so its bar starts then.
 * @type {Map<api.Timestamp, number>}
 */
const starts = new Map();

/**
 * A bar that runs down by itself, and turns red when the time bank starts.
 * @param {api.Turn} turn
 * @param {number} now By the room's clock, in milliseconds.
 */
export function drawClock({ deadline = "", timeBankStarts = "" }, now) {
  const start = starts.get(deadline) ?? now;
  starts.set(deadline, start);
  if (starts.size > DEADLINES_KEPT) {
    const [oldest] = starts.keys();
    starts.delete(oldest);
  }
  const sinceStart = (/** @type {number} */ time) => `${(time - start) / 1000}s`;
  return h("span", {
    class: "clock",
    "--whole": sinceStart(Date.parse(deadline)),
    "--bank": sinceStart(Date.parse(timeBankStarts)),
    "--gone": sinceStart(now),
  });
}
