import type * as api from "dealerd/api";
import type { OpenedCard } from "./steps.js";
export type PledgedDeck = {
    commitment?: api.Commitment;
    pledge?: api.Pledge;
};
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
export declare function deckDigest({ commitment, pledge }: PledgedDeck): Promise<Uint8Array<ArrayBuffer>>;
/**
 * Checks a verified deal's cards against each deck's pledge, if it has one.
 * @param {api.Statement} statement
 * @param {PledgedDeck[]} decks
 * @param {OpenedCard[]} opened
 */
export declare function checkPledges(statement: api.Statement, decks: PledgedDeck[], opened: OpenedCard[]): Promise<void>;
/**
 * Whether a redeal's deck was fixed before the cut. Throws `BadProof` if another one was.
 * @param {PledgedDeck} first
 * @param {PledgedDeck} redeal
 */
export declare function isPledgedRedeal(first: PledgedDeck, redeal: PledgedDeck): Promise<boolean>;
/**
 * @param {api.Endorsement} endorsement
 * @param {api.Base64} publicKey
 */
export declare function endorses({ signer, signature }: api.Endorsement, publicKey: api.Base64): Promise<boolean>;
