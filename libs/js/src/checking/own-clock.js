// How long the player could see that it was their turn.

/** @import * as api from "dealerd/api" */

/**
 * It runs from a new prompt, for as long as the table's turns name that prompt. It is plain JSON,
 * so that it can be stored.
 * @typedef {{promptId: api.Int64, sinceMs: number | null, openIds: api.Int64[]}} OwnClock
 */

// A prompt takes time to arrive, so not all of its clock can be asked for.
const FAIR_SHARE = 0.5;

/** @returns {OwnClock} */
export function newClock() {
  return { promptId: "", sinceMs: null, openIds: [] };
}

/**
 * @param {OwnClock} clock
 * @param {api.Turn[]} turns
 */
export function noteTurns(clock, turns = []) {
  clock.openIds = turns.map(({ promptId = "0" }) => promptId);
  if (!clock.openIds.includes(clock.promptId)) {
    clock.sinceMs = null;
  }
}

/**
 * @param {OwnClock} clock
 * @param {api.Int64} promptId
 */
export function notePrompt(clock, promptId = "") {
  if (promptId && promptId !== clock.promptId) {
    const isNew = BigInt(promptId) > BigInt(clock.promptId) && clock.openIds.includes(promptId);
    clock.sinceMs = isNew ? Date.now() : null;
    clock.promptId = promptId;
  }
}

/** @param {OwnClock} clock */
export function hasRun({ sinceMs }, actionSeconds = 0) {
  return sinceMs !== null && Date.now() - sinceMs >= 1000 * FAIR_SHARE * actionSeconds;
}
