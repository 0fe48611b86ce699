// Holds what a hand says that the viewer did to what they sent.

import { demand } from "../fairness/errors.js";
import { cardName, UNKNOWN } from "../poker/cards.js";
import { wasAwayAt } from "./seen-hand.js";

/** @import * as api from "dealerd/api" */
/** @import { Action } from "../poker/prompts.js" */
/** @import { Sent, TableMemory } from "./memory.js" */
/** @import { OwnTurn } from "./replay.js" */
/** @import { SeenHand } from "./seen-hand.js" */

const CHOICES = /** @type {const} */ ({
  Fold: "fold",
  Check: "check",
  Call: "call",
  BringIn: "bringIn",
  Agree: "accept",
  Decline: "decline",
  Muck: "muck",
});

/**
 * Throws `BadProof` if an action that was sent came back as another.
 * @param {OwnTurn[]} turns
 * @param {SeenHand} hand
 * @param {TableMemory} memory
 */
export function* doubtsAbout(turns, hand, memory) {
  const requests = sentIn(hand, memory.actions);
  const first = BigInt(hand.updates[0].sequence ?? 0);
  const placed = hand.inOrder ? sentIn(hand, memory.advanceActions) : [];
  let advances = placed.filter((each) => seenAt(each) >= first);
  const forgotten = wholeNumber(memory.lastForgottenPrompt(hand.started.number));
  for (const turn of turns) {
    const sent = requests.filter((each) => String(wholeNumber(each.promptId)) === turn.promptId);
    const chosen = advances.findLast((each) => seenAt(each) < turn.sequence);
    if (turn.prompt.kind === "bet") {
      advances = advances.filter((each) => seenAt(each) >= turn.sequence);
    }
    if (sent.some((each) => isSameAction(each.action ?? {}, turn.action))) {
      continue;
    }
    if (turn.prompt.kind === "show") {
      const hadCause = turn.isDefault || turn.answered; // S6
      demand(hadCause, "the room mucked your hand unasked, and it was not beaten");
      if (turn.isDefault && sent.some(({ action }) => !action?.accept && !action?.muck)) {
        continue;
      }
    }
    const inAdvance = chosen && wasChosen(chosen, turn);
    if (inAdvance && !sent.length) {
      continue;
    }
    if (turn.promptId && wholeNumber(turn.promptId) <= forgotten) {
      yield "the hand had more actions of yours than this client remembers";
    } else if (sent.length) {
      demand(inAdvance || !turn.answered, "the room played another action than the one you sent");
      yield "the table decided for you, though you had sent an action";
    } else if (turn.answered) {
      yield "one of your actions was not sent from here";
    } else if (turn.timedOut && !hand.waitedOut.includes(turn.promptId)) {
      yield "you were timed out, and this client did not see your clock run";
    } else if (!turn.timedOut && !(turn.isDefault && wasAwayAt(hand, turn.sequence))) {
      yield "the table decided for you without asking";
    }
  }
}

/**
 * @template Request
 * @param {SeenHand} hand
 * @param {Sent<Request>[]} sent
 */
function sentIn(hand, sent) {
  return sent.filter((each) => each.handNumber === hand.started.number).map((each) => each.request);
}

/**
 * @param {api.Action} sent
 * @param {Action} action
 */
function isSameAction(sent, action) {
  if (action.type === "RaiseTo") {
    return wholeNumber(sent.raiseTo) === action.raiseTo;
  }
  if (action.type !== "ChooseCards") {
    return typeof sent[CHOICES[action.type]] === "boolean";
  }
  const names = [...(sent.cards?.names ?? [])].map((name) => String(name).toLowerCase());
  if (!sent.cards || names.length !== action.cards.length) {
    return false;
  }
  const isNamed = (/** @type {number} */ card) => names.includes(cardName(card).toLowerCase());
  return action.cards.includes(UNKNOWN) || action.cards.every(isNamed);
}

/**
 * @param {api.ActInAdvanceRequest} request
 * @param {OwnTurn} turn
 */
function wasChosen(request, { prompt, action, isDefault, roundSequence }) {
  if (prompt.kind !== "bet" || seenAt(request) < roundSequence) {
    return false;
  }
  if (request.action?.checkOrFold) {
    return isDefault;
  }
  const stays = action.type === "Call" || action.type === "Check";
  return stays && wholeNumber(request.action?.call) === prompt.call;
}

/** @param {api.ActInAdvanceRequest} request */
function seenAt(request) {
  return wholeNumber(request.seenSequence);
}

/**
 * The room takes a number in more forms than it gives one. -1 if the app sent none.
 * @param {unknown} value
 */
function wholeNumber(value) {
  const digits = /^(\d+)(\.0*)?$/.exec(String(value))?.[1];
  return BigInt(digits ?? -1);
}
