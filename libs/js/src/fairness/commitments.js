// Signatures, roots, cuts and leaves, by "Bytes" in docs/fairness.md.

import { equalBytes, fromBase64, toUtf8, u32 } from "../bytes.js";
import { demand } from "./errors.js";
import { HASH_BYTES, hashAt, isSigned, label, sha256, text } from "./hashes.js";
import { hashStatement } from "./statements.js";

/** @import * as api from "dealerd/api" */
/** @import { Bytes } from "../bytes.js" */

/**
 * A deck whose commitment has been checked.
 * @typedef {object} Deck
 * @property {Bytes} leaves One hash for each slot.
 * @property {number[]} order Its slots from the top down, as the cuts have put them.
 */

/**
 * Where a card lay after the cut, as "deck/position".
 * @typedef {string} Place
 */

export const CUT_BYTES = 32;
const SALT_BYTES = 16;
const CARD_NAME = /^[2-9TJQKA][cdhs]$/;

/**
 * @param {string} tableId
 * @param {string} playerId
 * @param {Bytes} cut
 */
export function sealCut(tableId, playerId, cut) {
  return sha256(label("sealed-cut"), text(tableId), text(playerId), cut);
}

/**
 * Checks the cuts of a hand and each of its decks.
 * @param {api.Statement} statement
 * @param {api.Commitment[]} commitments
 * @param {api.RevealedCut[]} cuts
 * @returns {Promise<Deck[]>}
 */
export async function checkDecks(statement, commitments, cuts) {
  await checkCuts(statement, cuts);
  const statementHash = await hashStatement(statement);
  const cutBytes = cuts.flatMap(({ seat, cut }) => [u32(seat), fromBase64(cut)]);
  const decks = [];
  let previousRoot = new Uint8Array(HASH_BYTES);
  for (const [number, commitment] of commitments.entries()) {
    const leaves = await checkLeaves(commitment, number, statement.deckSize);
    demand(
      commitment.publicKey === commitments[0].publicKey &&
        commitment.keyId === commitments[0].keyId,
      "the decks of this hand are signed by different keys",
    );
    await checkSignature(commitment, statementHash, previousRoot);

    const root = fromBase64(commitment.root);
    const cutKey = await sha256(label("cut-key"), statementHash, u32(number), root, ...cutBytes);
    decks.push({ leaves, order: await cutOrder(cutKey, leaves.length / HASH_BYTES) });
    previousRoot = root;
  }
  return decks;
}

/**
 * Checks a card against its leaf, and gives the place where the cut put it.
 * @param {Deck[]} decks
 * @param {string} name
 * @param {api.Opening} opening
 * @returns {Promise<Place>}
 */
export async function checkOpening(decks, name, { deck = 0, slot = 0, salt }) {
  const problem = `${name} is not the card that the dealer committed to`;
  const saltBytes = fromBase64(salt);
  demand(CARD_NAME.test(name) && saltBytes.length === SALT_BYTES && decks[deck], problem);

  const { leaves, order } = decks[deck];
  const leaf = await sha256(label("leaf"), u32(deck), u32(slot), toUtf8(name), saltBytes);
  demand(equalBytes(leaf, hashAt(leaves, slot)), problem);
  return `${deck}/${order.indexOf(slot)}`;
}

/**
 * @param {api.Statement} statement
 * @param {api.RevealedCut[]} cuts
 */
async function checkCuts({ tableId = "", seats = [] }, cuts) {
  let previousSeat = 0;
  for (const { seat = 0, cut } of cuts) {
    const problem = `the cut of seat ${seat} is not the one that it sealed`;
    const stated = seats.find((each) => each.seat === seat);
    const secret = fromBase64(cut);
    demand(stated && seat > previousSeat && secret.length === CUT_BYTES, problem);
    const sealed = await sealCut(tableId, stated.playerId ?? "", secret);
    demand(equalBytes(sealed, fromBase64(stated.sealedCut)), problem);
    previousSeat = seat;
  }
}

/**
 * @param {api.Commitment} commitment
 * @param {number} number Which of the hand's decks it has to be.
 */
async function checkLeaves(commitment, number, mostCards = 0) {
  const problem = `the leaves of deck ${number} do not hash to its root`;
  const leaves = fromBase64(commitment.leaves);
  const size = leaves.length / HASH_BYTES;
  demand((commitment.deck ?? 0) === number && Number.isInteger(size) && size <= mostCards, problem);
  demand(equalBytes(await sha256(label("root"), leaves), fromBase64(commitment.root)), problem);
  return leaves;
}

/**
 * @param {api.Commitment} commitment
 * @param {Bytes} statementHash
 * @param {Bytes} previousRoot
 */
async function checkSignature(commitment, statementHash, previousRoot) {
  const { deck = 0, root, keyId, publicKey, signature } = commitment;
  const signed = [statementHash, text(keyId), u32(deck), previousRoot, fromBase64(root)];
  const valid = await isSigned(publicKey, signature, label("commitment"), ...signed);
  demand(valid, `the dealer did not sign deck ${deck}`);
}

/**
 * Shuffles a deck's slots with its cut stream.
 * @param {Bytes} cutKey
 * @param {number} size
 */
async function cutOrder(cutKey, size) {
  const order = Array.from({ length: size }, (_, slot) => slot);
  let top = 0;
  for (let block = 0; top < size - 1; block++) {
    for (const byte of await sha256(label("cut-stream"), cutKey, u32(block))) {
      const choices = size - top;
      // A higher byte would favour the first few choices.
      if (choices > 1 && byte < 256 - (256 % choices)) {
        const pick = top + (byte % choices);
        [order[top], order[pick]] = [order[pick], order[top]];
        top++;
      }
    }
  }
  return order;
}
