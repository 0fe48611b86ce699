// The hand on the felt. It stays there after its end, until the next one starts.

import { big } from "../amounts.js";

/** @import * as api from "dealerd/api" */
/** @import { FinishedHand } from "../dealerd/index.js" */

/**
 * What the page shows of a player in the hand, beyond what the table's state has.
 * @typedef {object} ShownPlayer
 * @property {boolean} out Whether they have folded or mucked.
 * @property {string} said Their last move in this round.
 * @property {bigint} won
 * @property {api.HandRanked[]} rankings What their cards are worth, each way and on each board.
 * @property {Set<api.HandRanked>} winning The rankings that won something.
 */

/** @type {Partial<Record<api.ActionKind, string>>} */
const ACTION_WORDS = {
  ACTION_KIND_FOLD: "Fold",
  ACTION_KIND_CHECK: "Check",
  ACTION_KIND_CALL: "Call",
  ACTION_KIND_BET: "Bet",
  ACTION_KIND_RAISE: "Raise",
  ACTION_KIND_BRING_IN: "Bring-in",
};

export class ShownHand {
  /** @type {api.Pot[]} */
  pots = [];
  /**
   * Set at the end of the hand, when the table's state lets go of its cards.
   * @type {FinishedHand | null}
   */
  finished = null;

  /** @param {api.HandStarted} start */
  constructor(start) {
    this.start = start;
    /**
     * Those who were dealt in and have not left, by seat.
     * @type {Map<number | undefined, ShownPlayer>}
     */
    this.players = new Map(start.players?.map(({ seat }) => [seat, newPlayer()]));
  }

  /** The cards that make the winning hands. */
  get winningCards() {
    const rankings = [...this.players.values()].flatMap((player) => [...player.winning]);
    return new Set(rankings.flatMap((ranking) => ranking.bestCards ?? []));
  }

  /** @param {api.Event} event */
  note(event) {
    const { acted, cardsDiscarded, tradeOffered, handMucked, handRanked } = event;
    if (acted?.kind) {
      const out = acted.kind === "ACTION_KIND_FOLD";
      this.#change(acted.seat, { said: ACTION_WORDS[acted.kind], out });
    } else if (cardsDiscarded?.draw) {
      const { seat, count } = cardsDiscarded;
      this.#change(seat, { said: count ? `Draws ${count}` : "Pat" });
    } else if (tradeOffered) {
      this.#change(tradeOffered.seat, { said: `Offers ${tradeOffered.count}` });
    } else if (handMucked) {
      this.#change(handMucked.seat, { said: "Muck", out: true });
    } else if (handRanked) {
      this.players.get(handRanked.seat)?.rankings.push(handRanked);
    } else if (event.roundEnded) {
      this.#endRound(event.roundEnded);
    } else if (event.potAwarded) {
      this.#award(event.potAwarded);
    } else if (event.playerLeft) {
      this.players.delete(event.playerLeft.seat);
    }
  }

  /**
   * @param {number | undefined} seat
   * @param {Partial<ShownPlayer>} changes
   */
  #change(seat, changes) {
    Object.assign(this.players.get(seat) ?? {}, changes);
  }

  /** @param {api.RoundEnded} ended */
  #endRound({ pots = [] }) {
    this.pots = pots;
    for (const player of this.players.values()) {
      player.said = "";
    }
  }

  /** @param {api.PotAwarded} award */
  #award({ seat, amount, low, run }) {
    const player = this.players.get(seat);
    if (!player) {
      return;
    }
    player.won += big(amount);
    const ranking = player.rankings.find((each) => each.low === low && each.run === run);
    if (ranking) {
      player.winning.add(ranking);
    }
  }
}

/** @returns {ShownPlayer} */
function newPlayer() {
  return { out: false, said: "", won: 0n, rankings: [], winning: new Set() };
}
