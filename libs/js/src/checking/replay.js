// Plays a hand again on the rules engine, and holds every event that was sent to what it gives.
//
// The engine gets `UNKNOWN` for the cards that the viewer did not see. Where the cards came from is
// the deal's business; this checks turns, amounts, pots, rake, winners and the viewer's prompts.

import { BadProof, demand } from "../fairness/errors.js";
import { lineOf } from "../fairness/transcript.js";
import { isSame } from "../messages/reader.js";
import { ascending, known, UNKNOWN, without } from "../poker/cards.js";
import { Hand } from "../poker/hand.js";
import { cardsOf } from "../poker/prompts.js";
import { bestHand } from "../poker/ranking.js";
import { isBeaten } from "../poker/showing.js";
import { expectedChoices, expectedLines } from "./expected.js";
import { actionIn, actorOf, cardsIn, choose, ranksOfSeen } from "./moves.js";
import { cardsNamed, toldIn } from "./told.js";

/** @import * as api from "dealerd/api" */
/** @import { Line, Value } from "../fairness/transcript.js" */
/** @import { Card } from "../poker/cards.js" */
/** @import { Event } from "../poker/events.js" */
/** @import { Action, Prompt } from "../poker/prompts.js" */
/** @import { HandSetup } from "../poker/setup.js" */
/** @import { SeenHand } from "./seen-hand.js" */
/** @import { Told } from "./told.js" */

/**
 * A decision that the hand says the viewer made, or had made for them.
 * @typedef {object} OwnTurn
 * @property {Prompt} prompt
 * @property {api.Int64} promptId Empty if they were not asked.
 * @property {Action} action
 * @property {boolean} isDefault
 * @property {boolean} answered Whether the room says that they sent it.
 * @property {boolean} timedOut
 * @property {bigint} sequence
 * @property {bigint} roundSequence The update in which the last betting round ended.
 */

const OUT_OF_ORDER = "the hand's events are out of order";
const MOST_WORDS = 100;

/**
 * Throws `BadProof` or `RuleRefusal`.
 * @param {SeenHand} hand
 * @param {HandSetup} setup
 */
export function replay(hand, setup) {
  return new Replay(hand, setup).run();
}

class Replay {
  #hand;
  #rules;
  #engine;
  #update;
  /**
   * The event in hand, and all after it.
   * @type {Told[]}
   */
  #coming = [];
  /**
   * What the engine has played, and the room has yet to tell.
   * @type {Line[]}
   */
  #due = [];
  #started = false;
  #ended = false;
  #showdown = false;
  #awarded = 0n;
  #timedOut = 0;
  #promptId = "";
  #lastPromptId = 0n;
  #roundSequence = 0n;
  /** @type {Card[]} */
  #holding = [];
  /** @type {OwnTurn[]} */
  #ownTurns = [];

  /**
   * @param {SeenHand} hand
   * @param {HandSetup} setup
   */
  constructor(hand, setup) {
    this.#hand = hand;
    this.#rules = setup.rules;
    this.#engine = new Hand(setup);
    this.#update = hand.updates[0];
  }

  run() {
    const byUpdate = this.#hand.updates.map(toldIn);
    this.#coming = byUpdate.flat();
    for (const [index, update] of this.#hand.updates.entries()) {
      this.#update = update;
      for (const told of byUpdate[index]) {
        this.#take(told);
        this.#coming.shift();
      }
      this.#checkNothingDue();
      this.#checkOwn(update.private);
    }
    return this.#ownTurns;
  }

  /** @param {Told} told */
  #take(told) {
    const { kind, event } = told;
    if (kind === "tableChanged" || kind === "seatChanged" || kind === "playerLeft") {
      this.#checkSeat(event);
      return;
    }
    demand(!this.#ended && this.#started !== (kind === "handStarted"), OUT_OF_ORDER);
    if (kind === "handStarted") {
      this.#started = true;
    } else if (kind === "deckCut") {
      this.#due.push(...expectedLines(this.#engine.start()));
    } else if (kind === "timedOut") {
      this.#checkNothingDue();
      demand(!this.#timedOut, OUT_OF_ORDER);
      this.#timedOut = this.#promptOf(told.seat, told).seat;
    } else if (kind === "handEnded") {
      this.#checkNothingDue();
      this.#checkSummary(event.handEnded?.summary ?? {});
      this.#ended = true;
    } else {
      if (!this.#due.length) {
        this.#due = expectedLines(this.#play(told));
      }
      this.#compare(told);
    }
  }

  /**
   * Gives the engine what it waits for, as the events from this one on tell it.
   * @param {Told} told
   * @returns {Event[]}
   */
  #play(told) {
    const engine = this.#engine;
    const { waiting } = engine;
    switch (waiting?.type) {
      case "ActionsWanted":
        return this.#act(this.#promptOf(actorOf(told), told));
      case "CardsWanted":
        return engine.supplyCards(cardsIn(this.#coming, waiting.destinations));
      case "ReshuffleWanted":
        return engine.supplyReshuffle();
      case "RanksWanted":
        return this.#showDown();
    }
    if (told.kind === "handShown" && engine.over) {
      return engine.show(told.seat); // S1
    }
    throw unexpected(told);
  }

  /**
   * @param {number} seat
   * @param {Told} told
   */
  #promptOf(seat, told) {
    const prompt = this.#engine.promptFor(seat);
    if (!prompt) {
      throw unexpected(told);
    }
    return prompt;
  }

  /** @param {Prompt} prompt */
  #act(prompt) {
    const { seat } = prompt;
    const isOwn = seat === this.#hand.seat;
    const action = actionIn(this.#coming, prompt);
    const usual = this.#engine.defaultAction(seat);
    let played = action;
    let isDefault = action.type === usual.type && isSame(cardsOf(action), cardsOf(usual));
    if (action.type === "ChooseCards" && prompt.cards) {
      const { cards } = action;
      if (!isOwn || cards.includes(UNKNOWN)) {
        // Only the count can be checked.
        isDefault = cards.length === prompt.cards.fewest && !prompt.decline;
      }
      if (!isOwn) {
        this.#give(seat, cards);
      } else if (cards.includes(UNKNOWN)) {
        played = choose(prompt.cards.among.slice(0, cards.length));
      }
    } else if (prompt.kind === "show") {
      isDefault = this.#showOrMuck(seat, this.#coming[0]);
    }

    const timedOut = this.#timedOut;
    this.#timedOut = 0;
    demand(
      !timedOut || (timedOut === seat && isDefault),
      `seat ${timedOut} timed out, and did not do as G6 says`,
    );
    if (isOwn) {
      this.#noteTurn({ prompt, action, isDefault, timedOut: Boolean(timedOut) });
    }
    const playedOut = this.#engine.act(seat, played);
    if (isOwn || !this.#engine.promptFor(this.#hand.seat)) {
      this.#promptId = "";
    }
    return playedOut;
  }

  /**
   * Whether the dealer may do this unasked (S6). A wish to show any hand is private.
   * @param {number} seat
   * @param {Told} told
   */
  #showOrMuck(seat, told) {
    const { players, boards } = this.#engine;
    this.#showdown = true;
    if (told.kind === "handShown") {
      this.#show(told);
      return true;
    }
    const own = seat === this.#hand.seat && players.get(seat);
    return !own || isBeaten(own, [...players.values()], this.#rules, boards);
  }

  /** @param {Pick<OwnTurn, "prompt" | "action" | "isDefault" | "timedOut">} turn */
  #noteTurn(turn) {
    const promptId = this.#promptId;
    this.#ownTurns.push({
      ...turn,
      promptId,
      answered: this.#update.answeredPromptIds?.includes(promptId) ?? false,
      sequence: BigInt(this.#update.sequence ?? 0),
      roundSequence: this.#roundSequence,
    });
  }

  /**
   * Has another seat hold these among its down cards. The check of the deal shows that it could.
   * @param {number} seat
   * @param {Card[]} cards
   */
  #give(seat, cards) {
    const { cards: held = [], up = [] } = this.#engine.players.get(seat) ?? {};
    const named = [...cards];
    const renamed = held.map((card, index) => (up[index] ? card : (named.shift() ?? UNKNOWN)));
    this.#engine.nameCards(seat, renamed);
  }

  /**
   * Names a hand's cards, which must include all of them that the viewer knew.
   * @param {Told} told
   */
  #show(told) {
    const { seat, cards } = told;
    const player = this.#engine.players.get(seat);
    if (!player || cards.includes(UNKNOWN)) {
      throw unexpected(told);
    }
    const seen = known(seat === this.#hand.seat ? player.cards : player.upcards);
    demand(!without(seen, cards).length, `seat ${seat} showed other cards than it held`);
    this.#engine.nameCards(seat, cards);
  }

  #showDown() {
    const engine = this.#engine;
    this.#showdown = true;
    for (const seat of engine.players.keys()) {
      if (seat !== this.#hand.seat) {
        this.#give(seat, []);
      }
    }
    const shown = this.#coming.filter((told) => told.kind === "handShown");
    for (const told of shown) {
      this.#show(told);
    }
    const { waiting } = engine;
    const ranks = ranksOfSeen(waiting?.type === "RanksWanted" ? waiting.hands : []);
    const seats = shown.map((told) => told.seat);
    return engine.supplyRanks(ranks, seats);
  }

  /** @param {Told} told */
  #compare(told) {
    const { event } = told;
    const due = this.#due.shift();
    if (!due || !isSameValue(lineOf(event).slice(0, due.length), due)) {
      throw unexpected(told, due);
    }
    if (event.handShown) {
      this.#show(told);
    } else if (event.handRanked) {
      this.#checkBestCards(event.handRanked);
    } else if (event.potAwarded) {
      this.#awarded += BigInt(event.potAwarded.amount ?? 0);
    } else if (event.roundEnded) {
      this.#roundSequence = BigInt(this.#update.sequence ?? 0);
    }
  }

  /**
   * Any of the seat's cards will do that make as good a hand, with none to spare.
   * @param {api.HandRanked} ranked
   */
  #checkBestCards({ seat = 0, run = 0, low, bestCards }) {
    const problem = `the hand of seat ${seat} was misread`;
    const ranking = this.#rules.showdown[low ? "low" : "high"];
    const hole = this.#engine.players.get(seat)?.cards ?? [];
    const board = this.#engine.boards[run];
    const named = cardsNamed(bestCards);
    demand(ranking && !without(named, [...hole, ...board]).length, problem);

    const best = bestHand(ranking, hole, board);
    const isBest = (/** @type {Card[]} */ cards) =>
      bestHand({ ...ranking, omaha: false }, cards) === best;
    demand(isBest(named) && !named.some((card) => isBest(without(named, [card]))), problem);
  }

  /** @param {api.Event} event */
  #checkSeat({ seatChanged, playerLeft }) {
    const fact = seatChanged ?? playerLeft;
    if (!fact || !this.#started || this.#ended) {
      return;
    }
    const { seat = 0, playerId } = fact;
    const { players = [] } = this.#hand.started;
    const player = players.find((each) => each.seat === seat || each.playerId === playerId);
    const isUnchanged =
      seatChanged &&
      player?.seat === seat &&
      player.playerId === playerId &&
      BigInt(seatChanged.stack ?? 0) === this.#engine.players.get(seat)?.chips;
    demand(!player || isUnchanged, `seat ${seat} or its stack changed in the middle of the hand`);
  }

  /** @param {api.HandSummary} summary */
  #checkSummary(summary) {
    const { over, rake, players } = this.#engine;
    const { started, tableId } = this.#hand;
    const { voided = false, showdown = false, pot = "0", rake: taken = "0" } = summary;
    const what = over ? "was voided after it was decided" : "ended before its time";
    demand(voided !== over, `the hand ${what}`);
    this.#showdown &&= !voided;
    const names = /** @type {const} */ (["number", "gameId", "limit", "button", "bigBlindSeat"]);
    demand(
      summary.tableId === tableId && names.every((name) => summary[name] === started[name]),
      "the result is that of another hand",
    );
    demand(BigInt(taken) === rake, `the rake was ${taken}, and should be ${rake}`);

    const due = (started.players ?? []).map(({ seat = 0, playerId, startingStack = "0" }) => {
      const finishingStack = voided ? startingStack : String(players.get(seat)?.stack); // G7
      return [seat, playerId, startingStack, finishingStack];
    });
    const told = (summary.players ?? []).map((player) => {
      const { seat, playerId, startingStack = "0", finishingStack = "0" } = player;
      return [seat, playerId, startingStack, finishingStack];
    });
    demand(
      isSame(told, due) && BigInt(pot) === this.#awarded + rake && showdown === this.#showdown,
      "the final stacks or the pot do not follow from the play",
    );
  }

  #checkNothingDue() {
    if (this.#due.length) {
      throw new BadProof(`the hand left out ${inWords(this.#due[0])}`);
    }
  }

  /**
   * What the player was shown after an update: their cards, and their choices.
   * @param {api.PrivateUpdate[]} parts
   */
  #checkOwn(parts = []) {
    const player = this.#engine.players.get(this.#hand.seat);
    if (!player) {
      return;
    }
    for (const { holding, prompt } of parts) {
      if (holding) {
        this.#holding = cardsNamed(holding.names);
      }
      if (prompt) {
        this.#checkPrompt(prompt);
      }
    }
    const held = player.folded || player.mucked ? [] : player.cards;
    demand(
      isSame(ascending(this.#holding), ascending(held)),
      "you were shown other cards than you held",
    );
  }

  /** @param {api.Prompt} told */
  #checkPrompt({ id = "", deadline, ...choices }) {
    const prompt = this.#ended ? null : this.#engine.promptFor(this.#hand.seat);
    demand(
      prompt && isSame(choices, expectedChoices(prompt)),
      "you were offered other choices than the rules gave you",
    );
    // With two ids for one turn, or one for two, the room could pick among the answers.
    demand(
      this.#promptId ? id === this.#promptId : BigInt(id) > this.#lastPromptId,
      "the ids of your prompts did not follow your turns",
    );
    this.#promptId = id;
    this.#lastPromptId = BigInt(id);
  }
}

/**
 * @param {Value} one
 * @param {Value} other
 * @returns {boolean}
 */
function isSameValue(one, other) {
  if (!Array.isArray(one) || !Array.isArray(other)) {
    return one === other;
  }
  return one.length === other.length && one.every((value, at) => isSameValue(value, other[at]));
}

/** @param {Line} line */
function inWords(line) {
  const plain = line.filter((value) => typeof value !== "function");
  return plain.join(" ").replaceAll("_", " ").slice(0, MOST_WORDS);
}

/**
 * @param {Told} told
 * @param {Line} [due]
 */
function unexpected(told, due) {
  const instead = due ? `call for "${inWords(due)}"` : "do not allow it";
  return new BadProof(`the room sent "${inWords(lineOf(told.event))}" where the rules ${instead}`);
}
