import type { Card } from "./cards.js";
import type { Phase } from "./declarations.js";
import type { Event } from "./events.js";
import type { HandSetup } from "./setup.js";
/** @import { Card } from "./cards.js" */
/** @import { Phase } from "./declarations.js" */
/** @import { Event } from "./events.js" */
/** @import { HandSetup } from "./setup.js" */
/**
 * How many boards a game declares (P6). A second run is none of them.
 * @param {{phases: Phase[]}} game
 */
export declare function boardCount({ phases }: {
    phases: Phase[];
}): number;
/** One seat's part in a hand. */
export declare class Player {
    #private;
    seat: number;
    /** The chips above the hand's cap (C5). They rejoin `stack` when the hand is over. */
    kept: bigint;
    /** The chips that it can still put in. With none it is all-in. */
    stack: bigint;
    /**
     * Oldest first. A folded player's are in the muck too, and stay here to be shown.
     * @type {Card[]}
     */
    cards: Card[];
    /**
     * For each card, whether it lies face up.
     * @type {boolean[]}
     */
    up: boolean[];
    wager: bigint;
    /** Antes and the wagers of finished rounds (P2). */
    paid: bigint;
    folded: boolean;
    shown: boolean;
    mucked: boolean;
    /**
     * @param {number} seat
     * @param {bigint} chips
     * @param {{handCap: number}} rules
     */
    constructor(seat: number, chips: bigint, rules: {
        handCap: number;
    });
    /** All that is in front of the player. This is the `stack` of an event. */
    get chips(): bigint;
    get upcards(): number[];
    get downcards(): number[];
    /**
     * @param {Card[]} cards
     * @param {boolean[]} up
     */
    take(cards: Card[], up?: boolean[]): void;
    /** @param {Card[]} cards */
    giveUp(cards: Card[]): void;
    /** @param {Card[]} cards */
    expose(cards: Card[]): void;
}
/** All of a hand's state that outlasts a phase. */
export declare class HandState {
    setup: HandSetup;
    rules: import("./declarations.js").Rules;
    /** In seat order (G3). */
    live: Player[];
    players: Map<number, Player>;
    /** The stub. Where cards are unknown, every card that may be in it. */
    undealt: Set<number>;
    deckSize: number;
    boardCount: number;
    /**
     * A row for each board of each run.
     * @type {Card[][]}
     */
    boards: Card[][];
    /**
     * What has happened since the last command.
     * @type {Event[]}
     */
    events: Event[];
    /** Every chip in the middle, without this round's wagers. */
    pot: bigint;
    deadMoney: bigint;
    /** False from a forced bet to the end of its round. */
    gathered: boolean;
    rake: bigint;
    deck: number;
    position: number;
    /** @type {Card[]} */
    burns: Card[];
    /** @type {Card[]} */
    muck: Card[];
    nextPhase: number;
    /** The betting rounds begun since the cards were dealt. */
    rounds: number;
    redeals: number;
    firstBettor: number;
    firstToShow: number;
    run: number;
    /** @param {HandSetup} setup */
    constructor(setup: HandSetup);
    /**
     * Which run and board a row of `boards` is.
     * @param {number} row
     */
    boardAt(row: number): {
        run: number;
        boardNumber: number;
    };
    get stubSize(): number;
    get everyone(): Player[];
    /** @param {number} seat */
    player(seat: number): Player;
    /**
     * The live players clockwise, starting with `seat` or else the next on its left.
     * @param {number} seat
     */
    liveFrom(seat: number): Player[];
    /** @param {Event} event */
    emit(event: Event): void;
}
