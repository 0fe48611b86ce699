// The verdict on a hand, and what a player can do about it.

import { button, h, showNotice } from "../dom.js";

/** @import { Client, Table, Verdict } from "../dealerd/index.js" */

const HASH_DIGITS_SHOWN = 12;
const TRUST_ADVICE = "Trust a new key only if those who run the room have confirmed it elsewhere.";

/** @param {Verdict} verdict */
export function describeVerdict({ status, problem, ownCut }) {
  switch (status) {
    case "verified":
      return `✓ Verified${ownCut ? ", with your cut" : ""}`;
    case "caught":
      return `✗ Caught: ${problem}.`;
    default:
      return `Could not be fully checked: ${problem}.`;
  }
}

/**
 * @param {Verdict} verdict
 * @param {Table} table
 */
export function drawVerdict(verdict, table) {
  const { status, receiptHash } = verdict;
  const hash = h("code", { title: receiptHash }, receiptHash.slice(0, HASH_DIGITS_SHOWN));
  const file = table.receiptsFile();
  const save = file && button("Save latest receipt", () => saveFile(table.id, file));
  return [
    h("p", { class: ["mark", status] }, describeVerdict(verdict)),
    h("p", { class: "receipt" }, receiptHash && h("span", {}, "Receipt ", hash), save),
  ];
}

/**
 * The offer to trust a key that the dealer's old one did not sign.
 * @param {string} key
 * @param {Client} client
 */
export function drawNewKey(key, client) {
  const trust = button("Trust the new key", () => {
    client.trustDealerKey(key);
    offer.remove();
    showNotice("The new key is trusted from the next hand on.");
  });
  const offer = h("div", { class: "new-key" }, h("p", { class: "muted" }, TRUST_ADVICE), trust);
  return offer;
}

/**
 * @param {string} tableId
 * @param {string} text
 */
function saveFile(tableId, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  h("a", { href, download: `${tableId}-receipts.json` }).click();
  URL.revokeObjectURL(href);
}
