// Chips on their way into the pots (F7, P1-P3) and out of them (C2, P4, P5).

import { divide, largestFirst, min, sum } from "./chips.js";

/** @import { Half } from "./declarations.js" */
/** @import { Pot } from "./events.js" */
/** @import { Post } from "./setup.js" */
/** @import { HandState, Player } from "./state.js" */

/**
 * Whether a forced bet is part of the wager (F7).
 * @param {Post} post
 */
export function isLive({ kind }) {
  return ["small_blind", "big_blind", "straddle", "live_post"].includes(kind);
}

/**
 * Takes forced bets. A short player posts what they have (F7).
 * @param {HandState} state
 * @param {Post[]} posts
 */
export function takePosts(state, posts) {
  for (const post of posts) {
    const player = state.player(post.seat);
    const amount = min(post.amount, player.stack);
    if (!amount) {
      continue;
    }
    player.stack -= amount;
    if (isLive(post)) {
      player.wager += amount;
    } else if (post.kind === "ante") {
      player.paid += amount;
      state.pot += amount;
    } else {
      state.deadMoney += amount;
      state.pot += amount;
    }
    state.gathered = false;
    const { seat, wager, chips: stack } = player;
    state.emit({ type: "Posted", seat, kind: post.kind, amount, wager, stack, pot: state.pot });
  }
}

/**
 * Ends a round: returns what nobody matched, and puts the wagers into the pots.
 * @param {HandState} state
 */
export function gather(state) {
  const { everyone } = state;
  const [, second] = largestFirst(everyone.map((player) => player.wager));
  const bettor = everyone.find((player) => player.wager > second);
  if (bettor) {
    giveBack(state, bettor, bettor.wager - second); // P1
  }

  const pots = potsOf(state);
  const last = pots[pots.length - 1];
  if (pots.length > 1 && last.contenders.length === 1) {
    const owner = state.player(last.contenders[0]);
    const [, secondTotal] = largestFirst(everyone.map(totalOf));
    if (totalOf(owner) - secondTotal === last.amount) {
      giveBack(state, owner, last.amount); // P2: a side pot with one contributor
      pots.pop();
    }
  }

  for (const player of everyone) {
    player.paid += player.wager;
    state.pot += player.wager;
    player.wager = 0n;
  }
  state.gathered = true;
  state.emit({ type: "RoundEnded", pots });
}

/**
 * The main pot and the side pots (P2, P3).
 * @param {HandState} state
 * @returns {Pot[]}
 */
export function potsOf(state) {
  const totals = state.everyone.map(totalOf);
  const tops = largestFirst(new Set(state.live.map(totalOf))).reverse();
  let left = sum(totals) + state.deadMoney;
  return tops.map((top) => {
    const over = totals.filter((total) => total > top);
    const above = top === tops.at(-1) ? 0n : sum(over.map((total) => total - top));
    const amount = left - above;
    left = above;
    const contenders = state.live.filter((player) => totalOf(player) >= top);
    return { amount, contenders: contenders.map((player) => player.seat) };
  });
}

/**
 * Takes the house's share of each pot (C2).
 * @param {HandState} state
 * @param {Pot[]} pots
 * @returns {bigint[]} What is left of each.
 */
export function takeRake(state, pots) {
  const { basisPoints, cap, noFlopNoDrop } = state.rules.rake;
  const noFlop = state.live.length === 1 && state.rounds === 1 && !state.boards[0].length;
  const isFree = noFlopNoDrop && noFlop;
  const most = isFree ? 0n : cap || state.pot;
  return pots.map((pot, number) => {
    const amount = min(most - state.rake, (pot.amount * basisPoints) / 10_000n);
    if (amount) {
      state.pot -= amount;
      state.rake += amount;
      state.emit({ type: "RakeTaken", pot: number, amount });
    }
    return pot.amount - amount;
  });
}

/**
 * @param {HandState} state
 * @param {{pot: number, run: number, boardNumber: number, half: Half | null}} prize
 * @param {bigint} chips
 * @param {number[]} winners In the order in which they get odd chips.
 */
export function award(state, prize, chips, winners) {
  for (const [index, amount] of divide(chips, winners.length).entries()) {
    if (amount) {
      const player = state.player(winners[index]);
      player.stack += amount;
      state.pot -= amount;
      state.emit({ type: "PotAwarded", ...prize, seat: player.seat, amount, stack: player.chips });
    }
  }
}

/**
 * Returns chips from the wager, and what that does not cover from the ante.
 * @param {HandState} state
 * @param {Player} player
 * @param {bigint} amount
 */
function giveBack(state, player, amount) {
  const fromWager = min(amount, player.wager);
  player.wager -= fromWager;
  player.paid -= amount - fromWager;
  state.pot -= amount - fromWager;
  player.stack += amount;
  const { seat, wager, chips: stack } = player;
  state.emit({ type: "UncalledReturned", seat, amount, wager, stack });
}

/** @param {Player} player */
function totalOf(player) {
  return player.paid + player.wager;
}
