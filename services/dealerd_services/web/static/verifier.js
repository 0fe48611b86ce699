// Checks a finished hand from the very updates that this page was sent, and so from what it showed.

import { fromBase64 } from "./api.js";
import { checkDecks, demand, placeOf, same } from "./commitments.js";
import { followDealing } from "./positions.js";

/** Gives the number of cards checked, or throws. `promise` is the root and cut that we revealed for. */
export async function verifyHand(updates, playerId, keys, promise) {
  const events = updates.flatMap((update) => update.events ?? []);
  const all = (kind) => events.filter((event) => event[kind]).map((event) => event[kind]);
  const [started, ...restarts] = all("handStarted");
  const { statement } = started;
  const seating = (seats) => seats.map((each) => `${each.seat} ${each.playerId}`).join();
  const stated = [statement.tableId, statement.handNumber, statement.gameId, statement.button, seating(statement.seats)];
  const played = [updates[0].tableId, started.number, started.gameId, started.button, seating(started.players)];
  demand(!restarts.length && same(stated, played), "the dealer signed for another hand than the one played");

  const cuts = all("deckCut")[0]?.cuts ?? [];
  const viewer = statement.seats.find((each) => each.playerId === playerId)?.seat;
  const voided = all("handEnded")[0].summary.voided;
  if (promise && !voided) {
    demand(promise.root === started.commitment.root, "the hand was dealt from another deck than the one you cut");
    demand(cuts.some((each) => each.seat === viewer && same(fromBase64(each.cut), promise.cut)), "your cut went unused");
  }
  const commitments = [started.commitment, ...all("reshuffled").map((each) => each.commitment)];
  const decks = await checkDecks(statement, commitments, cuts, keys);
  const { steps, proven } = await readSteps(updates, decks, statement.deckSize);
  const sizes = followDealing(statement, steps, viewer);
  const sized = decks.every((deck, number) => deck.order.length === sizes[number] || (voided && number >= sizes.length));
  demand(sized, "a deck does not have the number of cards that the rules put into it");
  return proven.size;
}

async function readSteps(updates, decks, deckSize) {
  const latest = new Map();
  const proven = new Map();
  const open = async (card) => {
    if (!card.name) return null;
    if (card.opening) {
      const place = await placeOf(decks, card.name, card.opening);
      const key = `${card.opening.deck ?? 0} ${card.name}`;
      demand((proven.get(key) ?? place) === place, `a deck holds ${card.name} twice`);
      demand(deckSize === 52 || !"2345".includes(card.name[0]), `${card.name} is not in the short deck`);
      proven.set(key, place);
      latest.set(card.name, { name: card.name, place });
    }
    demand(latest.has(card.name), `${card.name} was shown and never opened`);
    return latest.get(card.name);
  };
  const seen = (cards = []) => Promise.all(cards.map(open));

  // Cards that were passed, traded or exposed get their openings only when the hand ends.
  const last = updates.at(-1);
  await seen(last.events.find((event) => event.handEnded).handEnded.lateOpenings);
  await seen(last.private?.[0]?.lateOpenings);

  const steps = [];
  for (const update of updates) {
    const own = update.private?.[0] ?? {};
    for (const [index, event] of (update.events ?? []).entries()) {
      const secret = own.secrets?.find((each) => (each.eventIndex ?? 0) === index)?.cards;
      const moved = async (count = 0) => (secret ? seen(secret) : Array(count).fill(null));
      const { acted, cardsDealt, boardDealt, cardsDiscarded, cardsPassed } = event;
      const shown = event.handShown ?? event.cardsExposed;
      if (acted?.kind === "ACTION_KIND_FOLD") steps.push({ kind: "fold", seat: acted.seat });
      if (cardsDealt) {
        demand(!secret || cardsDealt.cards.every((card, at) => !card.name || card.name === secret[at]?.name), "you and the table were told of different cards");
        steps.push({ kind: "deal", seat: cardsDealt.seat, cards: await seen(secret ?? cardsDealt.cards) });
      }
      if (boardDealt) steps.push({ kind: "deal", seat: 0, cards: await seen(boardDealt.cards) });
      if (cardsDiscarded) steps.push({ kind: "discard", seat: cardsDiscarded.seat, cards: await moved(cardsDiscarded.count) });
      if (cardsPassed) steps.push({ kind: "give", seat: cardsPassed.fromSeat, to: cardsPassed.toSeat, cards: await moved(cardsPassed.count) });
      if (shown) steps.push({ kind: "show", seat: shown.seat, cards: await seen(shown.cards) });
      if (event.runsAgreed?.runs === 2) steps.push({ kind: "runTwice" });
      if (event.reshuffled?.cause === "RESHUFFLE_CAUSE_REDEAL") steps.push({ kind: "redeal" });
    }
    demand((own.holding?.names ?? []).every((name) => latest.has(name)), "you were shown a card that was never opened");
  }
  return { steps, proven };
}
