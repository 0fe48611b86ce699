// The hand log, and the last hand's winners.

import { big, chips } from "./amounts.js";
import { card, h } from "./dom.js";
import { kindOf } from "./state.js";

const words = (name, prefix) => name.replace(prefix, "").replaceAll("_", " ").toLowerCase();
const faces = (cards = []) => cards.filter((each) => each.name).map((each) => card(each.name));

/** The lines that one update adds to the log. */
export function tell(update, state, gameNames) {
  const amount = (value) => chips(value, state.info.currencyDecimals);
  const who = (seat) => h("bdi", {}, state.seats.get(seat)?.name ?? `Seat ${seat}`);
  const secrets = new Map((update.private ?? []).flatMap((part) => part.secrets ?? []).map((each) => [each.eventIndex ?? 0, each.cards]));
  const allIn = (fact) => (big(fact.stack) ? "" : ", all-in");
  const tellers = {
    handStarted: (fact) => h("b", {}, `Hand ${fact.number} · ${gameNames.get(fact.gameId)}`),
    posted: (fact) => fact.kind !== "POST_KIND_ANTE" && [who(fact.seat), ` posts the ${words(fact.kind, "POST_KIND_")}, ${amount(fact.amount)}`],
    acted: (fact) => [who(fact.seat), {
      ACTION_KIND_FOLD: " folds",
      ACTION_KIND_CHECK: " checks",
      ACTION_KIND_CALL: ` calls ${amount(fact.amount)}`,
      ACTION_KIND_BET: ` bets ${amount(fact.wager)}`,
      ACTION_KIND_RAISE: ` raises to ${amount(fact.wager)}`,
      ACTION_KIND_BRING_IN: ` brings it in for ${amount(fact.amount)}`,
    }[fact.kind], allIn(fact)],
    cardsDealt: (fact, seen = fact.cards) => faces(seen).length > 0 && [who(fact.seat), " is dealt ", faces(seen)],
    boardDealt: (fact) => [fact.run ? "Second board " : "Board ", faces(fact.cards)],
    betReturned: (fact) => [who(fact.seat), ` takes back ${amount(fact.amount)}`],
    cardsDiscarded: (fact, seen) => [who(fact.seat), fact.count ? ` discards ${fact.count} ` : " stands pat", faces(seen)],
    cardsPassed: (fact, seen) => [who(fact.fromSeat), ` gives ${fact.count} to `, who(fact.toSeat), " ", faces(seen)],
    cardsExposed: (fact) => [who(fact.seat), " turns up ", faces(fact.cards)],
    tradeOffered: (fact) => [who(fact.seat), ` offers ${fact.count}`],
    runsAgreed: (fact) => (fact.runs === 2 ? "It is run twice" : "It is run once"),
    reshuffled: (fact) => (fact.cause === "RESHUFFLE_CAUSE_REDEAL" ? "Nobody opens: the hand is dealt again" : "The dealer reshuffles"),
    handShown: (fact) => [who(fact.seat), " shows ", faces(fact.cards)],
    handMucked: (fact) => [who(fact.seat), " mucks"],
    handRanked: (fact) => [who(fact.seat), `: ${fact.description}`],
    potAwarded: (fact) => h("span.gain", {}, who(fact.seat), ` wins ${amount(fact.amount)}`, fact.low && " with a low", fact.pot && ` from side pot ${fact.pot}`),
    handEnded: ({ summary }) => (summary.voided ? "The hand is void" : big(summary.rake) > 0 && `Rake ${amount(summary.rake)}`),
    timedOut: (fact) => [who(fact.seat), " runs out of time"],
  };
  const lines = (update.events ?? []).map((event, index) => tellers[kindOf(event)]?.(event[kindOf(event)], secrets.get(index)));
  return lines.filter(Boolean).map((line) => h("li", {}, line));
}

export function drawWinners(state) {
  const winners = [...state.seats.values()].filter((seat) => seat.won > 0);
  return winners.map((seat) => h(".result", {},
    h("p", {}, h("bdi", {}, seat.name), " won ", h("b.gain", {}, chips(seat.won, state.info.currencyDecimals))),
    seat.winning.map((reading) => h("p.best", {}, h("span.five", {}, reading.bestCards.map((name) => card(name))), h("span.muted", {}, reading.description)))));
}
