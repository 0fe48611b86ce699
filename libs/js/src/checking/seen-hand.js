// All that one viewer was told of one hand, whichever way it came.

import { isSame } from "../messages/reader.js";
import { eventsOf } from "../messages/updates.js";

/** @import * as api from "dealerd/api" */

/**
 * It is plain JSON, so that it can be stored.
 * @typedef {object} SeenHand
 * @property {string} tableId
 * @property {string} playerId
 * @property {number} seat The player's, as the dealer signed it. 0 for a spectator.
 * @property {api.HandStarted} started As it first came. The hand is held to this.
 * @property {api.TableConfig} config The table's, when the hand started.
 * @property {api.Base64} cut The player's own, if the hand has its seal.
 * @property {boolean} joinedLate Whether the table changed between the start and `config`.
 * @property {boolean} away Whether the player was away when the stream's part of the hand ended.
 * @property {boolean} unbroken Whether the stream has had no snapshot since the hand before.
 * @property {boolean} hasNewcomers Whether one of its players was not in the hand before, or was
 *   seen to leave after it.
 * @property {Record<number, api.MixGame | null>} [choices] Each seat's choice of game when the hand
 *   started, if that moment was seen.
 * @property {api.TableUpdate[]} updates With no private parts but the player's.
 * @property {Record<string, api.TableUpdate>} replaced By sequence number, the updates that a
 *   snapshot or a fetch has sent again.
 * @property {api.Int64[]} waitedOut The player's own prompts that stayed open for a fair time.
 * @property {api.Int64} reached The highest sequence number that the player has been shown.
 * @property {boolean} inOrder Whether those numbers only rose. Else they cannot tell when a choice
 *   was made.
 * @property {api.Int64} presentUntil The last of them at which the player was not away.
 * @property {Record<string, api.Int64>} absences For each such number that an absence followed, the
 *   last one in that absence.
 * @property {string[]} faults What the room was caught at along the way.
 */

export const REWRITTEN = "the room changed its story of this hand";
export const REWOUND = "the room went back in time during the hand, and voided it";
export const WITHHELD =
  "the hand began before your sign-in took effect, so your cards were withheld";

/**
 * @param {{tableId: string, playerId: string}} viewer
 * @param {api.HandStarted} started
 * @param {api.TableConfig} config
 * @returns {SeenHand}
 */
export function newHand({ tableId, playerId }, started, config) {
  const stated = started.statement?.seats?.find((seat) => seat.playerId === playerId);
  return {
    tableId,
    playerId,
    seat: stated?.seat ?? 0,
    started,
    config,
    cut: "",
    joinedLate: false,
    away: false,
    unbroken: false,
    hasNewcomers: false,
    updates: [],
    replaced: {},
    waitedOut: [],
    reached: "0",
    inOrder: true,
    presentUntil: "0",
    absences: {},
    faults: [],
  };
}

/**
 * Whether a stored hand was voided by a rewind, and so may lack updates that were sent.
 * @param {api.TableUpdate[]} updates
 */
export function endsInRewind(updates) {
  const last = updates.slice(-1);
  return (
    eventsOf(last, "tableChanged").some(({ generation = "0" }) => generation !== "0") &&
    eventsOf(last, "handEnded").some(({ summary }) => summary?.voided && !summary.receipt)
  );
}

/**
 * Whether the room has said that the hand began before the player's session did.
 * @param {SeenHand} hand
 */
export function isWithheld({ updates, replaced }) {
  const told = [...updates, ...Object.values(replaced)];
  return told.some((update) => update.private?.some((part) => part.handWithheld));
}

/**
 * @param {SeenHand} hand
 * @returns {SeenHand}
 */
export function asSpectator(hand) {
  const publicPart = (/** @type {api.TableUpdate} */ update) => ({ ...update, private: undefined });
  const replaced = Object.entries(hand.replaced).map(([at, update]) => [at, publicPart(update)]);
  return {
    ...hand,
    playerId: "",
    seat: 0,
    cut: "",
    updates: hand.updates.map(publicPart),
    replaced: Object.fromEntries(replaced),
  };
}

/** @param {SeenHand} hand */
export function endOf(hand) {
  return eventsOf(hand.updates.slice(-1), "handEnded").at(0);
}

/**
 * Of a hand whose end has not come, only its table and number.
 * @param {SeenHand} hand
 * @returns {api.HandSummary}
 */
export function summaryOf(hand) {
  return endOf(hand)?.summary ?? { tableId: hand.tableId, number: hand.started.number };
}

/**
 * @param {SeenHand} hand
 * @param {api.TableUpdate[]} updates
 */
export function replaceUpdates(hand, updates) {
  for (const update of hand.updates) {
    const { sequence = "0" } = update;
    if (!agrees(hand, hand.replaced[sequence] ?? update, update)) {
      hand.faults.push(REWRITTEN);
    }
    hand.replaced[sequence] = update;
  }
  let before = -1n;
  for (const { sequence = "0" } of updates) {
    const isNew = BigInt(sequence) > BigInt(hand.reached);
    hand.inOrder &&= BigInt(sequence) > before && (isNew || sequence in hand.replaced);
    hand.reached = isNew ? sequence : hand.reached;
    before = BigInt(sequence);
  }
  hand.updates = [...updates];
}

/**
 * @param {SeenHand} hand
 * @param {api.Int64 | undefined} sequence
 * @param {{away: boolean}} player
 */
export function reach(hand, sequence, { away }) {
  if (BigInt(sequence ?? 0) < BigInt(hand.reached)) {
    hand.inOrder = false;
  } else {
    hand.reached = sequence ?? "0";
  }
  if (away) {
    hand.absences[hand.presentUntil] = hand.reached;
  } else {
    hand.presentUntil = hand.reached;
  }
}

/**
 * Whether the player had given the table cause to decide for them (G6).
 * @param {SeenHand} hand
 * @param {bigint} sequence
 */
export function wasAwayAt({ away, presentUntil, absences }, sequence) {
  if (away && sequence > BigInt(presentUntil)) {
    return true;
  }
  return Object.entries(absences).some(
    ([after, last]) => BigInt(after) < sequence && sequence <= BigInt(last),
  );
}

/**
 * Whether the room has since told another story than the one that was shown.
 * @param {SeenHand} hand
 */
export function isRewritten(hand) {
  const final = new Map(hand.updates.map((update) => [update.sequence, update]));
  return Object.values(hand.replaced).some((earlier) => {
    const later = final.get(earlier.sequence);
    return !later || !agrees(hand, earlier, later);
  });
}

/**
 * Whether it has cards or a prompt, which only a player in the hand may get.
 * @param {api.PrivateUpdate} part
 */
export function showsPlay({ secrets, holding, lateOpenings, prompt }) {
  return Boolean(secrets ?? holding?.names ?? lateOpenings ?? prompt);
}

/**
 * @param {SeenHand} hand
 * @param {api.TableUpdate} earlier
 * @param {api.TableUpdate} later
 */
function agrees(hand, earlier, later) {
  const own = storedParts(earlier);
  const hasSameParts = !own.length || isSame(own, storedParts(later));
  return isSame(earlier.events, later.events) && (hasSameParts || isWithheld(hand));
}

/**
 * Without the hand so far in words, which a stream adds and which is never sent again.
 * @param {api.TableUpdate} update
 */
function storedParts(update) {
  return (update.private ?? []).flatMap(({ handSoFar, ...part }) => {
    const hasNews = Object.keys(part).some((field) => field !== "playerId" && field !== "seat");
    return handSoFar && !hasNews ? [] : [part];
  });
}
