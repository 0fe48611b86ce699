// The pledge: a second commitment to a deck, by card, and to the redeals that can follow it.

import { equalBytes, fromBase64, toUtf8, u32 } from "../bytes.js";
import { deckOf, parseCard } from "../poker/cards.js";
import { demand } from "./errors.js";
import { HASH_BYTES, hashAt, isSigned, label, sha256 } from "./hashes.js";
import { hashStatement } from "./statements.js";

/** @import * as api from "dealerd/api" */
/** @import { OpenedCard } from "./steps.js" */

/**
 * A deck as a `HandStarted` or a `Reshuffled` gives it.
 * @typedef {{commitment?: api.Commitment, pledge?: api.Pledge}} PledgedDeck
 */

/**
 * What stands for both of a deck's lists.
 * @param {PledgedDeck} deck
 */
export function deckDigest({ commitment, pledge }) {
  return sha256(label("deck"), fromBase64(commitment?.root), fromBase64(pledge?.cardLeaves));
}

/**
 * Checks a verified deal's cards against each deck's pledge, if it has one.
 * @param {api.Statement} statement
 * @param {PledgedDeck[]} decks
 * @param {OpenedCard[]} opened
 */
export async function checkPledges(statement, decks, opened) {
  const { deckSize = 0 } = statement;
  const lowest = deckOf({ shortDeck: false }).length - deckSize;
  for (const [number, deck] of decks.entries()) {
    if (!deck.pledge) {
      continue;
    }
    await checkSignature(statement, deck, number);
    const leaves = fromBase64(deck.pledge.cardLeaves);
    for (const { name, opening } of opened.filter((card) => (card.opening.deck ?? 0) === number)) {
      const where = [u32(number), toUtf8(name), u32(opening.slot)];
      const leaf = await sha256(label("card-leaf"), ...where, fromBase64(opening.salt));
      const listed = hashAt(leaves, parseCard(name) - lowest);
      demand(equalBytes(leaf, listed), `${name} is not the one that deck ${number} lists`);
    }
  }
}

/**
 * Whether a redeal's deck was fixed before the cut. Throws `BadProof` if another one was.
 * @param {PledgedDeck} first
 * @param {PledgedDeck} redeal
 */
export async function isPledgedRedeal(first, redeal) {
  const pledged = first.pledge?.redeals?.[(redeal.commitment?.deck ?? 0) - 1];
  if (!pledged || !redeal.pledge) {
    return false;
  }
  demand(
    equalBytes(fromBase64(pledged), await deckDigest(redeal)),
    "the redeal is not from the deck that was pledged before the cut",
  );
  return true;
}

/**
 * @param {api.Endorsement} endorsement
 * @param {api.Base64} publicKey
 */
export function endorses({ signer, signature }, publicKey) {
  return isSigned(signer, signature, label("dealer-key"), fromBase64(publicKey));
}

/**
 * @param {api.Statement} statement
 * @param {PledgedDeck} deck
 * @param {number} number
 */
async function checkSignature(statement, deck, number) {
  const { commitment = {}, pledge = {} } = deck;
  const redeals = (pledge.redeals ?? []).map((redeal) => fromBase64(redeal));
  const wellFormed =
    fromBase64(pledge.cardLeaves).length === (statement.deckSize ?? 0) * HASH_BYTES &&
    redeals.every((redeal) => redeal.length === HASH_BYTES);
  const message = [
    label("pledge"),
    await hashStatement(statement),
    u32(number),
    await deckDigest(deck),
    u32(redeals.length),
    ...redeals,
  ];
  demand(
    wellFormed && (await isSigned(commitment.publicKey, pledge.signature, ...message)),
    `the dealer did not sign the pledge of deck ${number}`,
  );
}
