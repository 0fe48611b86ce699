// What an honest table sends for the engine's events and prompts.

import { numberOf } from "../messages/reader.js";
import { cardName } from "../poker/cards.js";
import { rowOf } from "../poker/events.js";

/** @import * as api from "dealerd/api" */
/** @import { Line } from "../fairness/transcript.js" */
/** @import { Event } from "../poker/events.js" */
/** @import { Prompt } from "../poker/prompts.js" */

/** @type {Record<Prompt["kind"], api.PromptKind>} */
const PROMPT_KINDS = {
  bet: "PROMPT_KIND_BET",
  bring_in: "PROMPT_KIND_BET",
  draw: "PROMPT_KIND_DRAW",
  discard: "PROMPT_KIND_DISCARD",
  pass: "PROMPT_KIND_PASS",
  expose: "PROMPT_KIND_EXPOSE",
  trade_offer: "PROMPT_KIND_OFFER_TRADE",
  trade_reply: "PROMPT_KIND_ANSWER_TRADE",
  run_it_twice: "PROMPT_KIND_RUN_IT_TWICE",
  show: "PROMPT_KIND_SHOW",
};

/**
 * The transcript's lines for one command. `reshuffled` lacks its deck, `hand_shown` and
 * `hand_ranked` their cards.
 * @param {Event[]} played
 * @returns {Line[]}
 */
export function expectedLines(played) {
  return played.flatMap((event, index) => {
    const before = played[index - 1];
    // C3: the last answer, or the first refusal, has decided.
    if (before?.type === "RunItTwiceAnswered") {
      return [["runs_agreed", before.agreed ? 2 : 1], ...linesOf(event)];
    }
    return linesOf(event);
  });
}

/**
 * All of a prompt's message but its id and its deadline, in the order and form of `readMessage`.
 * @param {Prompt} prompt
 */
export function expectedChoices(prompt) {
  const { raiseTo, cards } = prompt;
  const ends = [...new Set([raiseTo?.smallest, raiseTo?.largest].map(String))];
  return withoutDefaults({
    kind: PROMPT_KINDS[prompt.kind],
    canFold: prompt.fold,
    canCheck: prompt.check,
    call: prompt.call,
    bringIn: prompt.bringIn,
    raiseTo:
      raiseTo &&
      withoutDefaults({
        min: raiseTo.smallest,
        max: raiseTo.largest,
        only: raiseTo.fixed && ends,
        opens: raiseTo.opens,
      }),
    cards:
      cards &&
      withoutDefaults({
        candidates: cards.among.map(cardName),
        min: cards.fewest,
        max: cards.most,
        keepOneForMax: cards.keepOneOf.map(cardName),
      }),
    canAccept: prompt.agree,
    canDecline: prompt.decline,
    canMuck: prompt.muck,
  });
}

/** @param {Record<string, unknown>} fields */
function withoutDefaults(fields) {
  /** @type {Record<string, unknown>} */
  const message = {};
  for (const [name, value] of Object.entries(fields)) {
    if (Array.isArray(value) ? value.length : value) {
      message[name] = typeof value === "bigint" ? String(value) : value;
    }
  }
  return message;
}

/**
 * @param {Event} event
 * @returns {Line[]}
 */
function linesOf(event) {
  switch (event.type) {
    case "Acted": {
      const kind = numberOf("ActionKind", `ACTION_KIND_${event.move.toUpperCase()}`);
      return [["acted", event.seat, kind, event.amount, event.wager, event.stack]];
    }
    case "Posted": {
      const kind = numberOf("PostKind", `POST_KIND_${event.kind.toUpperCase()}`);
      return [["posted", event.seat, kind, event.amount, event.wager, event.stack]];
    }
    case "CardsDealt": {
      const faces = event.cards.map((card, index) => (event.up[index] ? cardName(card) : ""));
      return [["cards_dealt", event.seat, faces]];
    }
    case "RoundEnded":
      return [["round_ended", event.pots.map((pot) => [pot.amount, pot.contenders])]];
    case "Burned":
      return [["card_burned"]];
    case "BoardDealt":
      return [["board_dealt", rowOf(event), event.cards.map(cardName)]];
    case "UncalledReturned":
      return [["bet_returned", event.seat, event.amount, event.stack]];
    case "PotAwarded":
      return [
        ["pot_awarded", event.seat, event.pot, rowOf(event), event.half === "low", event.amount],
      ];
    case "HandShown":
      return [["hand_shown", event.seat]];
    case "HandMucked":
      return [["hand_mucked", event.seat]];
    case "HandRanked":
      return [["hand_ranked", event.seat, rowOf(event), event.half === "low"]];
    case "CardsChosen":
    case "RunItTwiceAnswered":
      return [["choice_made", event.seat]];
    case "Drew":
    case "CardsDiscarded":
      return [["cards_discarded", event.seat, event.cards.length, event.type === "Drew"]];
    case "CardsPassed":
      return [["cards_passed", event.seat, event.toSeat, event.cards.length, false]];
    case "CardsSwapped":
      return [
        ["cards_passed", event.offeredBy, event.seat, event.taken.length, true],
        ["cards_passed", event.seat, event.offeredBy, event.given.length, true],
      ];
    case "CardsExposed":
      return [["cards_exposed", event.seat, event.cards.map(cardName)]];
    case "TradeOffered":
      return [["trade_offered", event.seat, event.cards.length]];
    case "TradeDeclined":
      return [["trade_declined", event.seat]];
    case "Reshuffled": {
      const cause = `RESHUFFLE_CAUSE_${event.cause.toUpperCase()}`;
      return [["reshuffled", numberOf("ReshuffleCause", cause)]];
    }
    default:
      return [];
  }
}
