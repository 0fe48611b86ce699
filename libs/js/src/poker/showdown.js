// Who shows, and who wins what (S1-S3, P4-P6, C3).

import { aceLowOrder, known } from "./cards.js";
import { divide } from "./chips.js";
import { rowOf } from "./events.js";
import { award, potsOf, takeRake } from "./pots.js";
import { waitFor } from "./waits.js";

/** @import { Half } from "./declarations.js" */
/** @import { Pot } from "./events.js" */
/** @import { HandState, Player } from "./state.js" */
/** @import { HandToRank, Play } from "./waits.js" */

/**
 * A hand that a seat makes, for one half on one board.
 * @typedef {{seat: number, row: number, half: Half, strength: number}} Claim
 */

/** @type {Half[]} */
const HALVES = ["high", "low"];

/**
 * @param {HandState} state
 * @param {Player} player
 */
export function turnUp(state, player) {
  player.up.fill(true);
  player.shown = true;
  state.emit({ type: "HandShown", seat: player.seat, cards: [...player.cards] });
}

/**
 * @param {HandState} state
 * @param {Player} player
 */
export function muck(state, player) {
  player.mucked = true;
  state.emit({ type: "HandMucked", seat: player.seat });
}

/**
 * The last player who has neither folded nor mucked wins without showing (S1, S6).
 * @param {HandState} state
 */
export function winUncontested(state) {
  const winners = state.live.filter((player) => !player.mucked).map((player) => player.seat);
  const [chips] = takeRake(state, potsOf(state));
  award(state, { pot: 0, run: 0, boardNumber: 0, half: null }, chips, winners);
}

/**
 * @param {HandState} state
 * @returns {Play}
 */
export function* showDown(state) {
  const { ranked, show } = yield* waitFor(() => ({ type: "RanksWanted", hands: toRank(state) }));
  const claims = toRank(state).flatMap((hand, index) => {
    const { seat, half } = hand;
    const strength = ranked[index];
    return strength === null ? [] : [{ seat, row: rowOf(hand), half, strength }];
  });
  const pots = potsOf(state);

  for (const player of state.liveFrom(state.firstToShow || state.live[0].seat)) {
    const { seat } = player;
    const own = claims.filter((claim) => claim.seat === seat);
    if (!player.shown && !player.mucked) {
      const shows = state.rules.showAll || show.includes(seat); // S5
      if (!shows && !own.some((claim) => leads(state, claim, pots, claims))) {
        muck(state, player);
        continue;
      }
      turnUp(state, player);
    }
    for (const { row, half } of own) {
      state.emit({ type: "HandRanked", seat, ...state.boardAt(row), half });
    }
  }

  for (const [pot, chips] of takeRake(state, pots).entries()) {
    for (const [row, share] of divide(chips, state.boards.length).entries()) {
      const { contenders } = pots[pot];
      const rivals = claims.filter((claim) => claim.row === row && contenders.includes(claim.seat));
      const halves = HALVES.filter((half) => rivals.some((claim) => claim.half === half));
      for (const [index, amount] of divide(share, halves.length).entries()) {
        const half = halves[index];
        award(state, { pot, ...state.boardAt(row), half }, amount, winnersOf(state, rivals, half));
      }
    }
  }
}

/**
 * @param {HandState} state
 * @returns {HandToRank[]}
 */
function toRank(state) {
  const hands = [];
  for (const [row, board] of state.boards.entries()) {
    const place = state.boardAt(row);
    for (const half of HALVES) {
      const ranking = state.rules.showdown[half];
      if (ranking) {
        for (const { seat, cards } of state.live.filter((player) => !player.mucked)) {
          hands.push({ seat, ...place, half, ranking, hole: [...cards], board: [...board] });
        }
      }
    }
  }
  return hands;
}

/**
 * Whether the hand beats or ties all those shown so far, for some pot (S3).
 * @param {HandState} state
 * @param {Claim} claim
 * @param {Pot[]} pots
 * @param {Claim[]} claims
 */
function leads(state, { seat, row, half, strength }, pots, claims) {
  const better = claims
    .filter((other) => other.row === row && other.half === half && other.strength > strength)
    .filter((other) => state.player(other.seat).shown);
  return pots
    .filter((pot) => pot.contenders.includes(seat))
    .some((pot) => !better.some((other) => pot.contenders.includes(other.seat)));
}

/**
 * The seats with the best hand, in the order in which they get odd chips (P5).
 * @param {HandState} state
 * @param {Claim[]} rivals
 * @param {Half} half
 */
function winnersOf(state, rivals, half) {
  const claims = rivals.filter((claim) => claim.half === half);
  const best = Math.max(...claims.map((claim) => claim.strength));
  const seats = claims.filter((claim) => claim.strength === best).map((claim) => claim.seat);
  if (!state.rules.stud) {
    return seats;
  }
  const place = (/** @type {number} */ seat) => oddChipOrder(state.player(seat), half);
  return seats.sort((one, other) => place(one) - place(other));
}

/**
 * @param {Player} player
 * @param {Half} half
 */
function oddChipOrder(player, half) {
  const cards = known(player.cards);
  if (!cards.length) {
    return 0;
  }
  return half === "high" ? -Math.max(...cards) : Math.min(...cards.map(aceLowOrder));
}
