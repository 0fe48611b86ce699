// One hand of any game, from the forced bets to the last pot.
//
// This folder follows docs/rules.md as libs/dealerd/poker does, and a test holds the two to each
// other. It has only what it takes to check a finished hand.

import { known } from "./cards.js";
import { playHand } from "./course.js";
import { refuseUnless } from "./errors.js";
import { allows, defaultAction } from "./prompts.js";
import { turnUp } from "./showdown.js";
import { HandState } from "./state.js";

/** @import { Card } from "./cards.js" */
/** @import { Event } from "./events.js" */
/** @import { Action } from "./prompts.js" */
/** @import { HandSetup } from "./setup.js" */
/** @import { Answers, Wait } from "./waits.js" */

/**
 * A hand says what it is `waiting` for, and its caller supplies that. A command either throws
 * `RuleRefusal` and changes nothing (G5), or plays on to the next wait and returns what happened.
 */
export class Hand {
  #state;
  #play;
  /** @type {IteratorResult<() => Wait, void> | null} */
  #paused = null;

  /** @param {HandSetup} setup */
  constructor(setup) {
    this.#state = new HandState(setup);
    this.#play = playHand(this.#state);
  }

  /** Everyone dealt in, by seat and in seat order. */
  get players() {
    return this.#state.players;
  }

  /** The board, which may be empty, and then the game's second board or the second run. */
  get boards() {
    return this.#state.boards;
  }

  /** What the house has taken. */
  get rake() {
    return this.#state.rake;
  }

  get over() {
    return this.#paused?.done === true;
  }

  /** What must be supplied next. Null before the start and after the end. */
  get waiting() {
    return this.#paused && !this.#paused.done ? this.#paused.value() : null;
  }

  /**
   * The seat's legal actions, or null if it is not being asked.
   * @param {number} seat
   */
  promptFor(seat) {
    const { waiting } = this;
    const prompts = waiting?.type === "ActionsWanted" ? waiting.prompts : [];
    return prompts.find((prompt) => prompt.seat === seat) ?? null;
  }

  /**
   * What a prompted seat does on a timeout or in its player's absence (G6).
   * @param {number} seat
   */
  defaultAction(seat) {
    return defaultAction(this.#openPrompt(seat));
  }

  /** Takes the forced bets and asks for the first cards. */
  start() {
    refuseUnless(!this.#paused, "the hand has already started");
    return this.#resume(null);
  }

  /**
   * @param {number} seat
   * @param {Action} action
   */
  act(seat, action) {
    refuseUnless(allows(this.#openPrompt(seat), action), `seat ${seat} may not do that`);
    return this.#resume({ seat, action });
  }

  /** @param {Card[]} cards The top cards of the stub, burns included. Any may be `UNKNOWN`. */
  supplyCards(cards) {
    const { waiting } = this;
    refuseUnless(waiting?.type === "CardsWanted", "no cards are due");
    refuseUnless(
      cards.length === waiting.destinations.length,
      "that is not the number of cards due",
    );
    const seen = known(cards);
    const fromStub = new Set(seen.filter((card) => this.#state.undealt.has(card)));
    refuseUnless(fromStub.size === seen.length, "a card is dealt twice, or is not in the stub");
    return this.#resume(cards);
  }

  supplyReshuffle() {
    refuseUnless(this.waiting?.type === "ReshuffleWanted", "no reshuffle is due");
    return this.#resume(null);
  }

  /**
   * @param {(number | null)[]} ranked The strength of each hand that is wanted, or null for no low.
   * @param {number[]} show The seats that turn up their hands even if beaten (S3).
   */
  supplyRanks(ranked, show = []) {
    const { waiting } = this;
    refuseUnless(waiting?.type === "RanksWanted", "no showdown is due");
    const { hands } = waiting;
    refuseUnless(ranked.length === hands.length, "that is not the number of hands to rank");
    const complete = hands.every(({ half }, at) => ranked[at] !== null || half !== hands[0].half);
    refuseUnless(complete, `every live player has a ${hands[0].half} hand`);
    return this.#resume({ ranked, show });
  }

  /**
   * Turns up a hand by choice once the hand is over (S1, S3).
   * @param {number} seat
   */
  show(seat) {
    const player = this.#state.player(seat);
    const isHidden = !player.shown && player.cards.length > 0;
    refuseUnless(this.over && isHidden, `seat ${seat} has no hand to show now`);
    turnUp(this.#state, player);
    return this.#state.events.splice(0);
  }

  /**
   * Restates which cards a seat holds. Cards that it has chosen must keep their names until they
   * have moved.
   * @param {number} seat
   * @param {Card[]} cards
   */
  nameCards(seat, cards) {
    const player = this.#state.player(seat);
    refuseUnless(cards.length === player.cards.length, `seat ${seat} has another number of cards`);
    player.cards = [...cards];
    for (const card of cards) {
      this.#state.undealt.delete(card);
    }
  }

  /** @param {number} seat */
  #openPrompt(seat) {
    const prompt = this.promptFor(seat);
    refuseUnless(prompt, `it is not the turn of seat ${seat}`);
    return prompt;
  }

  /**
   * @param {Answers[keyof Answers]} answer
   * @returns {Event[]}
   */
  #resume(answer) {
    this.#paused = this.#play.next(answer);
    return this.#state.events.splice(0);
  }
}
