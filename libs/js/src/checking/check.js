// The verdict on a hand: its deal, its result, and its receipt.
//
// This folder follows "What a client checks" in docs/fairness.md as libs/dealerd/client/checking
// does, and the crooked house of tests/house plays against both.

import { toHex } from "../bytes.js";
import { BadProof, demand } from "../fairness/errors.js";
import { hasCryptography } from "../fairness/hashes.js";
import { checkPledges, isPledgedRedeal } from "../fairness/pledges.js";
import { hasTestKey, SIGNED_BY_TEST_KEY } from "../fairness/published-key.js";
import { checkReceipt, hashReceipt, linkBetween } from "../fairness/receipts.js";
import { hashTranscript } from "../fairness/transcript.js";
import { verifyDeal } from "../fairness/verifier.js";
import { eventsIn, eventsOf, kindOf } from "../messages/updates.js";
import { isBombPot } from "../poker/bomb-pots.js";
import { RuleRefusal, UnknownRules, WrongTerms } from "../poker/errors.js";
import { rulesOf } from "../poker/rules.js";
import { checkStart, lastBombPotButton, remember } from "./bomb-pots.js";
import { isSameStart } from "./cuts.js";
import { faultInTurn } from "./mix-turns.js";
import { doubtsAbout } from "./own-actions.js";
import { replay } from "./replay.js";
import {
  asSpectator,
  isRewritten,
  isWithheld,
  REWRITTEN,
  showsPlay,
  summaryOf,
  WITHHELD,
} from "./seen-hand.js";
import { faultInRotation, setUp } from "./terms.js";

/** @import * as api from "dealerd/api" */
/** @import { OpenedCard } from "../fairness/steps.js" */
/** @import { HandSetup } from "../poker/setup.js" */
/** @import { DealerKeys } from "./keys.js" */
/** @import { TableMemory } from "./memory.js" */
/** @import { SeenHand } from "./seen-hand.js" */

/**
 * What a viewer may conclude about a hand.
 * @typedef {object} Verdict
 * @property {"verified" | "unchecked" | "caught"} status "unchecked" happens in an honest room too,
 *   and proves nothing. "caught" is for what no honest room would send.
 * @property {string} problem Why the hand is not verified, for people.
 * @property {boolean} ownCut Whether the check showed that the player's cut took part in the deal.
 * @property {string} receiptHash In hex, if the table signed for this very hand.
 * @property {string} newKey The dealer's key in hex, if no trusted key has signed it.
 * @property {boolean} testKey Whether a sandbox's test key signed the hand, which is then never
 *   verified.
 */

const NOTHING_SHOWN = { ownCut: false, receiptHash: "", newKey: "" };

/**
 * It also brings the memory up to this hand, and is never rejected.
 * @param {SeenHand} hand
 * @param {TableMemory} memory
 * @param {DealerKeys} keys
 * @returns {Promise<Verdict>}
 */
export async function checkHand(hand, memory, keys) {
  const testKey = hasTestKey(hand.started);
  if (!hasCryptography()) {
    const problem = "hands can be checked only over HTTPS";
    return { status: "unchecked", problem, ...NOTHING_SHOWN, testKey };
  }
  const check = new Check(hand, memory, keys);
  try {
    await check.run();
  } catch (error) {
    const { receiptHash } = check.shown;
    return { ...verdictOnError(error), ...NOTHING_SHOWN, receiptHash, testKey };
  }
  const problem = [...check.doubts].join("; ");
  return { status: problem ? "unchecked" : "verified", problem, ...check.shown, testKey };
}

/**
 * The verdict on a hand whose end is not to be had.
 * @param {SeenHand} hand
 * @param {string} why
 * @returns {Verdict}
 */
export function uncheckedHand({ faults, started }, why) {
  return {
    status: faults.length ? "caught" : "unchecked",
    problem: faults[0] ?? why,
    ...NOTHING_SHOWN,
    testKey: hasTestKey(started),
  };
}

/** @param {unknown} error */
export function describeError(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {unknown} error
 * @returns {Pick<Verdict, "status" | "problem">}
 */
function verdictOnError(error) {
  if (error instanceof BadProof || error instanceof WrongTerms) {
    return { status: "caught", problem: error.message };
  }
  if (error instanceof RuleRefusal) {
    return { status: "caught", problem: `the hand broke the rules: ${error.message}` };
  }
  // Such as a browser without Ed25519, or a storage that is full.
  return { status: "unchecked", problem: `the check broke off: ${describeError(error)}` };
}

/** Each part notes what it could not check, and throws at what is false. */
class Check {
  /** @type {Set<string>} */
  doubts = new Set();
  shown = { ...NOTHING_SHOWN };

  #hand;
  #memory;
  #keys;
  #summary;
  #hasTestKey;

  /**
   * @param {SeenHand} hand
   * @param {TableMemory} memory
   * @param {DealerKeys} keys
   */
  constructor(hand, memory, keys) {
    this.#hand = hand;
    if (isWithheld(hand)) {
      this.#hand = asSpectator(hand);
      this.doubts.add(WITHHELD);
    }
    this.#memory = memory;
    this.#keys = keys;
    this.#summary = summaryOf(hand);
    this.#hasTestKey = hasTestKey(hand.started);
  }

  async run() {
    const { updates, playerId } = this.#hand;
    const fall = this.#carryStack();
    const previous = this.#memory.lastPlayed;
    const bombPotButton = lastBombPotButton(this.#memory, this.#hand.started);
    if (this.#summary.players && !this.#summary.voided) {
      remember(this.#hand, this.#memory);
    }
    this.#checkBinding();
    this.#checkTestKey();
    const opened = await verifyDeal(updates, playerId);
    if (this.#summary.voided) {
      this.doubts.add("the house voided the hand");
    }
    if (!eventsIn(updates).every(kindOf)) {
      this.doubts.add("the hand had an event that this client does not know");
    }
    if (!this.#hasTestKey) {
      await this.#checkKey();
    }
    this.#checkCuts();
    await this.#checkDecks(opened);
    await this.#checkReceipt();
    // A test may put the button anywhere.
    this.#checkResult(previous, bombPotButton);
    if (fall) {
      this.doubts.add(fall);
    }
  }

  /** Remembers what the hand left the player with. Gives a doubt if they began it short. */
  #carryStack() {
    const { started } = this.#hand;
    const { playerId } = this.#memory;
    const { number: handNumber = "0" } = started;
    const known = this.#memory.stack;
    if (known && BigInt(known.handNumber) > BigInt(handNumber)) {
      return "";
    }
    const after = this.#summary.players?.find((player) => player.playerId === playerId);
    if (after) {
      this.#memory.stack = { handNumber, chips: after.finishingStack ?? "0" };
    }
    const before = started.players?.find((player) => player.playerId === playerId);
    if (!known || !before || known.handNumber === handNumber) {
      return "";
    }
    const { startingStack = "0" } = before;
    const fall = `your stack fell from ${known.chips} to ${startingStack}`;
    return BigInt(startingStack) < BigInt(known.chips) ? `${fall} while you were not watching` : "";
  }

  #checkBinding() {
    const hand = this.#hand;
    const starts = eventsOf(hand.updates, "handStarted");
    demand(!hand.faults.length, hand.faults[0]);
    demand(
      starts.length === 1 && isSameStart(starts[0], hand.started) && !isRewritten(hand),
      REWRITTEN,
    );
    demand(hand.started.statement?.tableId === hand.tableId, "the dealer signed for another table");
    const parts = hand.updates.flatMap((update) => update.private ?? []).filter(showsPlay);
    demand(
      parts.every((part) => part.seat === hand.seat),
      "you were dealt in, but not as the dealer signed it",
    );
  }

  /** A sandbox has only play money and only this key, and no other room has it. */
  #checkTestKey() {
    const { config } = this.#hand;
    if (this.#hasTestKey) {
      this.#keys.admitTestKey();
      demand(
        (config.currency || "PLAY") === "PLAY",
        "a sandbox's test key signed a hand for real money",
      );
      this.doubts.add(SIGNED_BY_TEST_KEY);
    } else {
      this.#keys.admitOwnKey();
    }
  }

  async #checkKey() {
    const { commitment: { publicKey = "" } = {}, pledge } = this.#hand.started;
    if (!(await this.#keys.accept(publicKey, pledge))) {
      this.shown.newKey = toHex(publicKey);
      this.doubts.add(`the dealer's old key did not sign its new one, ${this.shown.newKey}`);
    }
  }

  #checkCuts() {
    const { seat, cut, started, updates } = this.#hand;
    const [deckCut] = eventsOf(updates, "deckCut");
    if (!deckCut) {
      return;
    }
    const { cuts = [] } = deckCut;
    this.shown.ownCut = cuts.some((each) => each.seat === seat && each.cut === cut);
    if (seat && !this.shown.ownCut) {
      this.doubts.add(cut ? "your cut was late or left out" : "the hand had no cut of yours");
    }
    if (!seat && !cuts.length) {
      this.doubts.add("nobody cut");
    }
    for (const stated of started.statement?.seats ?? []) {
      const withheld = stated.sealedCut && !cuts.some((each) => each.seat === stated.seat);
      if (withheld && stated.seat !== seat) {
        this.doubts.add(`the cut of seat ${stated.seat} was late or withheld`);
      }
    }
  }

  /** @param {OpenedCard[]} opened */
  async #checkDecks(opened) {
    const { started, updates } = this.#hand;
    const reshuffles = eventsOf(updates, "reshuffled");
    const decks = [started, ...reshuffles];
    await checkPledges(started.statement ?? {}, decks, opened);
    if (!decks.every((deck) => deck.pledge)) {
      this.doubts.add("the room did not prove what the deck was made of");
    }
    for (const reshuffled of reshuffles) {
      if (reshuffled.cause !== "RESHUFFLE_CAUSE_REDEAL") {
        this.doubts.add("the reshuffled cards were ordered by cuts that the house already knew");
      } else if (!(await isPledgedRedeal(started, reshuffled))) {
        this.doubts.add("the redeal was not fixed before the cut");
      }
    }
  }

  async #checkReceipt() {
    const { tableId, started, updates } = this.#hand;
    const { receipt } = this.#summary;
    if (!receipt) {
      this.doubts.add("the room gave no receipt");
      return;
    }
    await checkReceipt(receipt);
    demand(
      receipt.tableId === tableId &&
        receipt.handNumber === started.number &&
        receipt.key?.dealerKey === started.commitment?.publicKey &&
        receipt.transcript === (await hashTranscript(eventsIn(updates))),
      "the table signed for another hand than the one you saw",
    );
    this.shown.receiptHash = toHex(await hashReceipt(receipt));
    if (!this.shown.newKey && !this.#hasTestKey) {
      await this.#checkChain(receipt);
    }
  }

  /** @param {api.Receipt} receipt */
  async #checkChain(receipt) {
    const memory = this.#memory;
    // A key that was trusted by hand may be that of a new room, with a history of its own.
    const kept = memory.head;
    const head = kept && this.#keys.isTrusted(kept.key?.dealerKey) ? kept : receipt;
    const isLate = BigInt(receipt.handNumber ?? 0) < BigInt(head.handNumber ?? 0);
    const [earlier, later] = isLate ? [receipt, head] : [head, receipt];
    memory.head = later;
    const link = await linkBetween(earlier, later);
    if (link === "fork" && !memory.fork.length) {
      memory.fork = [earlier, later];
    }
    demand(
      link !== "fork",
      `its receipt and that of hand ${head.handNumber} are not of one history`,
    );
    if (link === "new generation") {
      this.doubts.add("the table has started a new history, so earlier hands may have been lost");
    } else if (isLate) {
      this.doubts.add(`it came after hand ${head.handNumber}, which is later`);
    }
  }

  /**
   * @param {api.HandStarted | null} previous
   * @param {number} bombPotButton
   */
  #checkResult(previous, bombPotButton) {
    const hand = this.#hand;
    const rules = this.#rules();
    if (!rules) {
      return;
    }
    checkStart(hand, rules, bombPotButton);
    const setup = setUp(rules, hand.started, eventsOf(hand.updates, "posted"));
    const wrongGame = faultInTurn(hand, previous);
    demand(!wrongGame, wrongGame);
    // A test may put the button anywhere.
    const movesOn = previous && !this.#hasTestKey && !isBombPot(rules.game);
    const fault = movesOn && faultInRotation(previous, hand, setup);
    if (fault) {
      demand(!hand.unbroken, fault);
      this.doubts.add(`${fault}, unless somebody left and came back while you were not watching`);
    }
    for (const doubt of doubtsAbout(this.#replay(setup), hand, this.#memory)) {
      this.doubts.add(doubt);
    }
  }

  #rules() {
    const { config, started, joinedLate } = this.#hand;
    try {
      return rulesOf(config, started);
    } catch (error) {
      if (error instanceof UnknownRules) {
        this.doubts.add(error.message);
      } else if (error instanceof WrongTerms && joinedLate) {
        this.doubts.add("the table's settings changed before you joined the hand");
      } else {
        throw error;
      }
      return null;
    }
  }

  /** @param {HandSetup} setup */
  #replay(setup) {
    const hand = this.#hand;
    const { rules } = setup;
    try {
      return replay(hand, setup);
    } catch (error) {
      // B12: a table does not say whether its two players are a tournament's last.
      if (!(rules.tournament && rules.uncapHeadsUp && setup.stacks.length === 2)) {
        throw error;
      }
    }
    return replay(hand, { ...setup, lastTwo: true });
  }
}
