// The verdict on a hand, and what a player can do about it.

import { button, fill, h, showNotice } from "../dom.js";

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
  const { status, receiptHash, newKey } = verdict;
  const hash = h("code", { title: receiptHash }, receiptHash.slice(0, HASH_DIGITS_SHOWN));
  // A receipt under a key that is not trusted is not kept, so the file would be of an earlier hand.
  const file = !newKey && table.receiptsFile();
  const save = file && button("Save latest receipt", () => saveFile(table.id, file));
  return [
    h("p", { class: ["mark", status] }, describeVerdict(verdict)),
    h("p", { class: "receipt" }, receiptHash && h("span", {}, "Receipt ", hash), save),
  ];
}

/** A warning that stays until it is dismissed. It names the first caught hand, and counts more. */
export class CaughtBanner {
  #text = h("p");
  #dismiss = button("Dismiss", () => this.#clear());
  element = h(
    "div",
    { class: "caught-banner", role: "alert", hidden: true },
    this.#text,
    this.#dismiss,
  );

  /** @type {{number: string, problem: string} | null} */
  #first = null;
  #more = 0;

  /**
   * @param {string} number The hand's.
   * @param {string} problem
   */
  add(number, problem) {
    this.#more = this.#first ? this.#more + 1 : 0;
    this.#first ??= { number, problem };
    const more = this.#more ? ` (and ${this.#more} since)` : "";
    const heading = h("b", {}, `✗ Caught in hand ${this.#first.number}${more}: `);
    fill(this.#text, heading, `${this.#first.problem}.`);
    this.element.hidden = false;
  }

  #clear() {
    this.#first = null;
    this.element.hidden = true;
  }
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
