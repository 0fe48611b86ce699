// Cards from the stub to the players and the board: deals, draws and reshuffles (D1-D5, U5, V3).

import { ascending, deckOf, hasRank, UNKNOWN, without } from "./cards.js";
import { takePosts } from "./pots.js";
import { cardChoice, cardsOf, makePrompt } from "./prompts.js";
import { postsOf } from "./setup.js";
import { ask, TO_BOARD, TO_BURN, waitFor } from "./waits.js";

/** @import { Card } from "./cards.js" */
/** @import { Bet, Deal, Draw } from "./declarations.js" */
/** @import { ReshuffleCause } from "./events.js" */
/** @import { HandState, Player } from "./state.js" */
/** @import { Play } from "./waits.js" */

/**
 * @param {HandState} state
 * @param {Deal} phase
 * @param {boolean} burns
 * @returns {Play}
 */
export function* deal(state, { down = 0, up = 0, board = 0 }, burns) {
  const seats = state.live.map((player) => player.seat);
  const takers = board ? repeat([TO_BOARD], board) : repeat(seats, down + up);
  if (burns && state.stubSize > takers.length) {
    yield* handOut(state, [TO_BURN, ...takers], up);
    return;
  }
  if (burns) {
    const muck = without(state.muck, state.burns);
    yield* reshuffle(state, "stud", () => stubAndBurns(state), muck); // U5
  }
  const isShared = state.stubSize < takers.length;
  yield* handOut(state, isShared ? repeat([TO_BOARD], down + up) : takers, up);
}

/**
 * @param {HandState} state
 * @param {Draw} phase
 * @returns {Play}
 */
export function* draw(state, phase) {
  if (state.stubSize) {
    yield* handOut(state, [TO_BURN]);
  }
  for (const player of state.live) {
    const { seat } = player;
    const action = yield* ask(() =>
      makePrompt(seat, "draw", { cards: drawChoice(state, phase, player) }),
    );
    const cards = cardsOf(action);
    player.giveUp(cards);
    state.muck.push(...cards);
    state.emit({ type: "Drew", seat, cards });

    let owed = cards.length - (phase.forfeit ?? 0);
    while (owed) {
      if (!state.stubSize) {
        const others = state.muck.slice(0, -cards.length);
        yield* reshuffle(state, "draw", () => others, [...cards]); // D5
      }
      const count = Math.min(owed, state.stubSize);
      yield* handOut(state, repeat([seat], count));
      owed -= count;
    }
  }
}

/**
 * Takes all cards back, to deal the hand again (V3).
 * @param {HandState} state
 * @param {Bet} phase The round that nobody opened.
 * @returns {Play}
 */
export function* redeal(state, phase) {
  yield* reshuffle(state, "redeal", () => deckOf(state.rules), []);
  for (const player of state.everyone) {
    player.cards = [];
    player.up = [];
  }
  state.redeals++;
  state.nextPhase = 0;
  state.rounds = 0;
  if (state.redeals < (phase.jacksToOpen ?? 0) && !state.rules.bigBlindAnte) {
    const seats = state.live.map((player) => player.seat);
    takePosts(state, postsOf(seats, "ante", state.rules.ante));
  }
}

/**
 * D4, V4.
 * @param {HandState} state
 * @param {Draw} phase
 * @param {Player} player
 */
function drawChoice(state, { limit = "any", forfeit = 0 }, { cards }) {
  if (limit === "any") {
    return cardChoice(cards, forfeit, cards.length);
  }
  if (limit === "3" || limit === "4") {
    return cardChoice(cards, forfeit, Number(limit));
  }
  const { high, low } = state.rules.showdown;
  const ranks = limit === "3A" ? "A" : `A${high?.wild ?? ""}${low?.wild ?? ""}`;
  const keepers = cards.filter((card) => card === UNKNOWN || hasRank(card, ranks));
  return cardChoice(cards, forfeit, keepers.length ? 4 : 3, keepers);
}

/**
 * Takes cards from the top of the stub to their destinations.
 * @param {HandState} state
 * @param {number[]} destinations
 * @param {number} upcards How many of each player's cards, the last ones, come face up.
 * @returns {Play}
 */
function* handOut(state, destinations, upcards = 0) {
  const { deck, position, run } = state;
  const supplied = yield* waitFor(() => ({ type: "CardsWanted", deck, position, destinations }));
  state.position += supplied.length;
  for (const card of supplied) {
    state.undealt.delete(card);
  }

  for (const taker of new Set(destinations)) {
    const indexes = [...destinations.keys()].filter((index) => destinations[index] === taker);
    const cards = indexes.map((index) => supplied[index]);
    const positions = indexes.map((index) => position + index);
    if (taker === TO_BURN) {
      state.burns.push(...cards);
      state.muck.push(...cards);
      state.emit({ type: "Burned", card: cards[0], position });
    } else if (taker === TO_BOARD) {
      const phase = state.rules.phases[state.nextPhase - 1];
      const boardNumber = (phase.kind === "deal" && phase.boardNumber) || 0;
      const board = state.boards[run + boardNumber];
      board.push(...cards);
      state.emit({ type: "BoardDealt", cards, positions, board: [...board], run, boardNumber });
    } else {
      const player = state.player(taker);
      const up = cards.map((_, index) => player.shown || index >= cards.length - upcards); // S4
      player.take(cards, up);
      state.emit({ type: "CardsDealt", seat: taker, cards, up, positions });
    }
  }
}

/**
 * @param {HandState} state
 * @param {ReshuffleCause} cause
 * @param {() => Card[]} contents What the further deck holds.
 * @param {Card[]} muck What stays in the muck.
 * @returns {Play}
 */
function* reshuffle(state, cause, contents, muck) {
  const deck = state.deck + 1;
  yield* waitFor(() => ({ type: "ReshuffleWanted", cause, deck, cards: ascending(contents()) }));
  const cards = ascending(contents());
  state.deck = deck;
  state.deckSize = cards.length;
  state.position = 0;
  state.burns = [];
  state.muck = muck;
  const elsewhere = [muck, ...state.live.map((player) => player.cards), ...state.boards].flat();
  const possible = cards.includes(UNKNOWN) ? without(deckOf(state.rules), elsewhere) : cards;
  state.undealt = new Set(possible);
  state.emit({ type: "Reshuffled", cause, deck, cards });
}

/** @param {HandState} state */
function stubAndBurns({ undealt, stubSize, burns }) {
  const stub = undealt.size === stubSize ? undealt : repeat([UNKNOWN], stubSize);
  return [...stub, ...burns];
}

/**
 * @param {number[]} items
 * @param {number} times
 */
function repeat(items, times) {
  return Array.from({ length: times }, () => items).flat();
}
