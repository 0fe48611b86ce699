// Checks a finished hand from the very updates that the viewer was sent, and so from what they
// were shown. It shares no code with the room.

import { equalBytes, fromBase64 } from "../bytes.js";
import { checkDecks } from "./commitments.js";
import { followDealing } from "./dealing.js";
import { demand } from "./errors.js";
import { readSteps } from "./steps.js";

/** @import * as api from "dealerd/api" */

/**
 * A cut that the player revealed, and the root of the deck that it was revealed for.
 * @typedef {{root: api.Base64, cut: api.Base64}} OwnCut
 */

/**
 * Throws `BadDeal` unless the deal checks out.
 * @param {api.TableUpdate[]} updates From the hand's start to its end.
 * @param {string} playerId
 * @param {api.Base64[]} dealerKeys
 * @param {OwnCut | null} [ownCut]
 * @returns {Promise<number>} How many cards were checked.
 */
export async function verifyHand(updates, playerId, dealerKeys, ownCut = null) {
  const starts = eventsOf(updates, "handStarted");
  const [started] = starts;
  demand(
    starts.length === 1 && isStated(started, updates[0].tableId),
    "the dealer signed for another hand than the one played",
  );
  const { statement = {}, commitment = {} } = started;
  const viewerSeat = statement.seats?.find((seat) => seat.playerId === playerId)?.seat;
  const cuts = eventsOf(updates, "deckCut")[0]?.cuts ?? [];
  const voided = eventsOf(updates, "handEnded")[0]?.summary?.voided;
  if (ownCut && !voided) {
    checkOwnCut(ownCut, commitment, cuts, viewerSeat);
  }

  const reshuffles = eventsOf(updates, "reshuffled").map((event) => event.commitment ?? {});
  const decks = await checkDecks(statement, [commitment, ...reshuffles], cuts, dealerKeys);
  const { steps, cardsChecked } = await readSteps(updates, decks, statement.deckSize);
  const sizes = followDealing(statement, steps, viewerSeat);
  for (const [number, deck] of decks.entries()) {
    const neverDealt = voided && number >= sizes.length;
    demand(
      neverDealt || deck.order.length === sizes[number],
      "a deck does not have the number of cards that the rules put into it",
    );
  }
  return cardsChecked;
}

/**
 * @template {keyof api.Event} Kind
 * @param {api.TableUpdate[]} updates
 * @param {Kind} kind
 * @returns {NonNullable<api.Event[Kind]>[]}
 */
export function eventsOf(updates, kind) {
  const events = updates.flatMap((update) => update.events ?? []);
  return events.map((event) => event[kind]).filter((each) => each !== undefined);
}

/**
 * Whether a hand is the one that its statement describes.
 * @param {api.HandStarted} started
 * @param {string | undefined} tableId
 */
function isStated({ statement, number, gameId, button, players }, tableId) {
  return (
    statement !== undefined &&
    statement.tableId === tableId &&
    statement.handNumber === number &&
    statement.gameId === gameId &&
    statement.button === button &&
    seating(statement.seats) === seating(players)
  );
}

/** @param {{seat?: number, playerId?: string}[]} seats */
function seating(seats = []) {
  return JSON.stringify(seats.map(({ seat, playerId }) => [seat, playerId]));
}

/**
 * @param {OwnCut} ownCut
 * @param {api.Commitment} commitment
 * @param {api.RevealedCut[]} cuts
 * @param {number | undefined} viewerSeat
 */
function checkOwnCut({ root, cut }, commitment, cuts, viewerSeat) {
  demand(root === commitment.root, "the hand was dealt from another deck than the one you cut");
  const used = cuts.find(({ seat }) => seat === viewerSeat);
  demand(used && equalBytes(fromBase64(used.cut), fromBase64(cut)), "your cut went unused");
}
