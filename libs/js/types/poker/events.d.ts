import type { Card } from "./cards.js";
import type { Half, Phase } from "./declarations.js";
export type PostKind = "ante" | "big_blind_ante" | "small_blind" | "big_blind" | "straddle" | "live_post" | "dead_post";
export type PhaseKind = Phase["kind"] | "run_it_twice" | "showdown";
export type Move = "fold" | "check" | "call" | "bring_in" | "bet" | "raise";
export type ReshuffleCause = "draw" | "stud" | "redeal";
export type Pot = {
    amount: bigint;
    contenders: number[];
};
export type Payment = {
    seat: number;
    amount: bigint;
    wager: bigint;
    stack: bigint;
};
export type OnBoard = {
    run: number;
    boardNumber: number;
};
export type Event = {
    type: "HandStarted";
} | ({
    type: "Posted";
    kind: PostKind;
    pot: bigint;
} & Payment) | {
    type: "PhaseStarted";
    index: number;
    kind: PhaseKind;
    street: string;
    opener: number;
    run: number;
} | ({
    type: "Acted";
    move: Move;
} & Payment) | ({
    type: "UncalledReturned";
} & Payment) | {
    type: "RoundEnded";
    pots: Pot[];
} | {
    type: "Burned";
    card: Card;
    position: number;
} | {
    type: "CardsDealt";
    seat: number;
    cards: Card[];
    up: boolean[];
    positions: number[];
} | ({
    type: "BoardDealt";
    cards: Card[];
    positions: number[];
    board: Card[];
} & OnBoard) | {
    type: "Drew" | "CardsChosen" | "CardsDiscarded" | "CardsExposed" | "TradeOffered" | "HandShown";
    seat: number;
    cards: Card[];
} | {
    type: "CardsPassed";
    seat: number;
    toSeat: number;
    cards: Card[];
} | {
    type: "TradeDeclined";
    seat: number;
    offeredBy: number;
} | {
    type: "CardsSwapped";
    seat: number;
    offeredBy: number;
    given: Card[];
    taken: Card[];
} | {
    type: "Reshuffled";
    cause: ReshuffleCause;
    deck: number;
    cards: Card[];
} | {
    type: "RunItTwiceAnswered";
    seat: number;
    agreed: boolean;
} | {
    type: "HandMucked";
    seat: number;
} | ({
    type: "HandRanked";
    seat: number;
    half: Half;
} & OnBoard) | {
    type: "RakeTaken";
    pot: number;
    amount: bigint;
} | ({
    type: "PotAwarded";
    pot: number;
    half: Half | null;
    seat: number;
    amount: bigint;
    stack: bigint;
} & OnBoard) | {
    type: "HandEnded";
    stacks: [seat: number, chips: bigint][];
    rake: bigint;
};
/** @import { Card } from "./cards.js" */
/** @import { Half, Phase } from "./declarations.js" */
/**
 * @typedef {"ante" | "big_blind_ante" | "small_blind" | "big_blind" | "straddle" | "live_post"
 *   | "dead_post"} PostKind
 * @typedef {Phase["kind"] | "run_it_twice" | "showdown"} PhaseKind
 * @typedef {"fold" | "check" | "call" | "bring_in" | "bet" | "raise"} Move
 * @typedef {"draw" | "stud" | "redeal"} ReshuffleCause
 * @typedef {{amount: bigint, contenders: number[]}} Pot
 */
/**
 * Chips that a seat put in or got back, and the wager and stack that this left.
 * @typedef {{seat: number, amount: bigint, wager: bigint, stack: bigint}} Payment
 */
/**
 * Which time a board is dealt (C3), and which of the game's boards it is (P6).
 * @typedef {{run: number, boardNumber: number}} OnBoard
 */
/**
 * @typedef {{type: "HandStarted"}
 *   | {type: "Posted", kind: PostKind, pot: bigint} & Payment
 *   | {type: "PhaseStarted", index: number, kind: PhaseKind, street: string, opener: number,
 *       run: number}
 *   | {type: "Acted", move: Move} & Payment
 *   | {type: "UncalledReturned"} & Payment
 *   | {type: "RoundEnded", pots: Pot[]}
 *   | {type: "Burned", card: Card, position: number}
 *   | {type: "CardsDealt", seat: number, cards: Card[], up: boolean[], positions: number[]}
 *   | {type: "BoardDealt", cards: Card[], positions: number[], board: Card[]} & OnBoard
 *   | {type: "Drew" | "CardsChosen" | "CardsDiscarded" | "CardsExposed" | "TradeOffered"
 *       | "HandShown", seat: number, cards: Card[]}
 *   | {type: "CardsPassed", seat: number, toSeat: number, cards: Card[]}
 *   | {type: "TradeDeclined", seat: number, offeredBy: number}
 *   | {type: "CardsSwapped", seat: number, offeredBy: number, given: Card[], taken: Card[]}
 *   | {type: "Reshuffled", cause: ReshuffleCause, deck: number, cards: Card[]}
 *   | {type: "RunItTwiceAnswered", seat: number, agreed: boolean}
 *   | {type: "HandMucked", seat: number}
 *   | {type: "HandRanked", seat: number, half: Half} & OnBoard
 *   | {type: "RakeTaken", pot: number, amount: bigint}
 *   | {type: "PotAwarded", pot: number, half: Half | null, seat: number, amount: bigint,
 *       stack: bigint} & OnBoard
 *   | {type: "HandEnded", stacks: [seat: number, chips: bigint][], rake: bigint}
 * } Event
 */
/**
 * The place of a board in `Hand.boards`. Only a lone board is run twice (P6).
 * @param {OnBoard} event
 */
export declare function rowOf({ run, boardNumber }: OnBoard): number;
