// The hand log: a line for each event that a player would want to read.

import { big, chipsAt } from "../amounts.js";
import { h } from "../dom.js";
import { drawCard } from "./cards.js";

/** @import * as api from "dealerd/api" */
/** @import { TableState } from "../dealerd/index.js" */
/** @import { Child } from "../dom.js" */
/** @import { PageContext } from "../session.js" */

/**
 * The lines that one update adds to the log.
 * @param {api.TableUpdate} update
 * @param {TableState} state
 * @param {PageContext["gameNames"]} gameNames
 */
export function drawLogLines(update, state, gameNames) {
  const secrets = (update.private ?? []).flatMap((part) => part.secrets ?? []);
  const lines = (update.events ?? []).map((event, index) => {
    const secret = secrets.find(({ eventIndex = 0 }) => eventIndex === index);
    return (
      describeChips(event, state) ||
      describeCards(event, state, secret?.cards) ||
      describeCourse(event, state, gameNames)
    );
  });
  return lines.filter(Boolean).map((line) => h("li", {}, line));
}

/**
 * The events that move chips, and the other betting actions.
 * @param {api.Event} event
 * @param {TableState} state
 * @returns {Child}
 */
function describeChips({ posted, acted, betReturned, potAwarded }, state) {
  const chips = chipsAt(state.info);
  if (posted && posted.kind !== "POST_KIND_ANTE") {
    const kind = posted.kind?.replace("POST_KIND_", "").replaceAll("_", " ").toLowerCase();
    return [nameAt(state, posted.seat), ` posts the ${kind}, ${chips(posted.amount)}`];
  }
  if (acted) {
    const allIn = !big(acted.stack) && ", all-in";
    return [nameAt(state, acted.seat), describeAction(acted, state), allIn];
  }
  if (betReturned) {
    return [nameAt(state, betReturned.seat), ` takes back ${chips(betReturned.amount)}`];
  }
  if (potAwarded) {
    const { seat, amount, low, pot = 0 } = potAwarded;
    const how = [low && " with a low", pot > 0 && ` from side pot ${pot}`];
    return h("span", { class: "gain" }, nameAt(state, seat), ` wins ${chips(amount)}`, how);
  }
  return null;
}

/**
 * @param {api.Acted} acted
 * @param {TableState} state
 */
function describeAction({ kind, amount, wager }, state) {
  const chips = chipsAt(state.info);
  switch (kind) {
    case "ACTION_KIND_FOLD":
      return " folds";
    case "ACTION_KIND_CHECK":
      return " checks";
    case "ACTION_KIND_CALL":
      return ` calls ${chips(amount)}`;
    case "ACTION_KIND_BET":
      return ` bets ${chips(wager)}`;
    case "ACTION_KIND_RAISE":
      return ` raises to ${chips(wager)}`;
    case "ACTION_KIND_BRING_IN":
      return ` brings it in for ${chips(amount)}`;
    default:
      return null;
  }
}

/**
 * The events that move or show cards.
 * @param {api.Event} event
 * @param {TableState} state
 * @param {api.Card[] | undefined} secret The event's cards, if only the viewer was told them.
 * @returns {Child}
 */
function describeCards(event, state, secret) {
  const { cardsDealt, boardDealt, cardsDiscarded, cardsPassed, cardsExposed, handShown } = event;
  if (cardsDealt) {
    const faces = drawFaces(secret ?? cardsDealt.cards);
    return faces.length > 0 && [nameAt(state, cardsDealt.seat), " is dealt ", faces];
  }
  if (boardDealt) {
    return [boardDealt.run ? "Second board " : "Board ", drawFaces(boardDealt.cards)];
  }
  if (cardsDiscarded) {
    const { seat, count } = cardsDiscarded;
    return [nameAt(state, seat), count ? ` discards ${count} ` : " stands pat", drawFaces(secret)];
  }
  if (cardsPassed) {
    const giver = nameAt(state, cardsPassed.fromSeat);
    const taker = nameAt(state, cardsPassed.toSeat);
    return [giver, ` gives ${cardsPassed.count} to `, taker, " ", drawFaces(secret)];
  }
  if (cardsExposed) {
    return [nameAt(state, cardsExposed.seat), " turns up ", drawFaces(cardsExposed.cards)];
  }
  if (handShown) {
    return [nameAt(state, handShown.seat), " shows ", drawFaces(handShown.cards)];
  }
  return null;
}

/**
 * The other events in the course of a hand.
 * @param {api.Event} event
 * @param {TableState} state
 * @param {PageContext["gameNames"]} gameNames
 * @returns {Child}
 */
function describeCourse(event, state, gameNames) {
  const { handStarted, tradeOffered, runsAgreed, reshuffled, handMucked, handRanked } = event;
  if (handStarted) {
    return h("b", {}, `Hand ${handStarted.number} · ${gameNames.get(handStarted.gameId)}`);
  }
  if (tradeOffered) {
    return [nameAt(state, tradeOffered.seat), ` offers ${tradeOffered.count}`];
  }
  if (runsAgreed) {
    return runsAgreed.runs === 2 ? "It is run twice" : "It is run once";
  }
  if (reshuffled) {
    const redeal = reshuffled.cause === "RESHUFFLE_CAUSE_REDEAL";
    return redeal ? "Nobody opens: the hand is dealt again" : "The dealer reshuffles";
  }
  if (handMucked) {
    return [nameAt(state, handMucked.seat), " mucks"];
  }
  if (handRanked) {
    return [nameAt(state, handRanked.seat), `: ${handRanked.description}`];
  }
  if (event.timedOut) {
    return [nameAt(state, event.timedOut.seat), " runs out of time"];
  }
  const { voided, rake } = event.handEnded?.summary ?? {};
  if (voided) {
    return "The hand is void";
  }
  return big(rake) > 0 && `Rake ${chipsAt(state.info)(rake)}`;
}

/** @param {TableState} state */
function nameAt(state, seat = 0) {
  return h("bdi", {}, state.seats.get(seat)?.name ?? `Seat ${seat}`);
}

/**
 * The cards that the viewer can see, of these.
 * @param {api.Card[]} cards
 */
function drawFaces(cards = []) {
  return cards.flatMap(({ name }) => (name ? drawCard(name) : []));
}
