// Receipts: a table's signed word on each hand, chained to the one before.

import { concat, fromBase64, toBase64, toHex, u64 } from "../bytes.js";
import { demand } from "./errors.js";
import { HASH_BYTES, isSigned, label, sha256, text } from "./hashes.js";

/** @import * as api from "dealerd/api" */

const NO_RECEIPT = toBase64(new Uint8Array(HASH_BYTES));

/** @param {api.Receipt} receipt */
export async function hashReceipt(receipt) {
  return toBase64(await sha256(messageOf(receipt)));
}

/**
 * Checks both signatures. Whether the dealer's key is to be trusted is for the caller.
 * @param {api.Receipt} receipt
 */
export async function checkReceipt(receipt) {
  const { handNumber, previous, transcript, key = {}, signature } = receipt;
  const keyMessage = [label("receipt-key"), fromBase64(key.publicKey)];
  demand(
    [previous, transcript].every((hash) => fromBase64(hash).length === HASH_BYTES) &&
      (await isSigned(key.dealerKey, key.signature, ...keyMessage)) &&
      (await isSigned(key.publicKey, signature, messageOf(receipt))),
    `the room did not sign the receipt of hand ${handNumber}`,
  );
}

/**
 * How two receipts of one table stand to each other. With a gap, the two alone prove nothing.
 * @param {api.Receipt} earlier
 * @param {api.Receipt} later It has the same hand number or a higher one.
 * @returns {Promise<"sound" | "gap" | "new generation" | "fork">}
 */
export async function linkBetween(earlier, later) {
  const distance = BigInt(later.handNumber ?? 0) - BigInt(earlier.handNumber ?? 0);
  const hash = await hashReceipt(earlier);
  if (distance === 0n) {
    return hash === (await hashReceipt(later)) ? "sound" : "fork";
  }
  if (earlier.generation !== later.generation) {
    return "new generation";
  }
  if (distance === 1n) {
    return later.previous === hash ? "sound" : "fork";
  }
  return [earlier.previous, NO_RECEIPT].includes(later.previous) ? "fork" : "gap";
}

/**
 * The text of a file for `dealerd verify`.
 * @param {api.Receipt[]} receipts
 */
export function receiptsFile(receipts) {
  const file = { format: "dealerd-receipts", version: 1, receipts: receipts.map(fileEntry) };
  // A JavaScript number cannot hold 64 bits, so these are written as text and then unquoted.
  const numbers = /^( *"(?:generation|hand_number)": )"(\d+)"/gm;
  return `${JSON.stringify(file, null, 2).replace(numbers, "$1$2")}\n`;
}

/** @param {api.Receipt} receipt */
function fileEntry(receipt) {
  const { tableId, generation = "0", handNumber = "0", key = {} } = receipt;
  return {
    table_id: tableId,
    generation,
    hand_number: handNumber,
    previous: toHex(receipt.previous),
    transcript: toHex(receipt.transcript),
    receipt_key: toHex(key.publicKey),
    dealer_key: toHex(key.dealerKey),
    key_signature: toHex(key.signature),
    signature: toHex(receipt.signature),
  };
}

/** @param {api.Receipt} receipt */
function messageOf({ tableId, generation, handNumber, previous, transcript }) {
  const hand = [text(tableId), u64(generation), u64(handNumber)];
  return concat(label("receipt"), ...hand, fromBase64(previous), fromBase64(transcript));
}
