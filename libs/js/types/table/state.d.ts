import type * as api from "dealerd/api";
export type SeatState = {
    seat: number;
    playerId: string;
    name: string;
    stack: bigint;
    status: api.SeatStatus;
    pendingChips: bigint;
    owesBlinds: boolean;
    /**
     * Whether it was dealt in to the hand in play and has not folded.
     */
    inHand: boolean;
    wager: bigint;
    /**
     * In the order in which they came. One that is face down is "".
     */
    cards: string[];
    /**
     * In dealer's choice, the game for this player's turns.
     */
    chosenGame: api.MixGame | null;
    /**
     * When a seat held for the waiting list is given up.
     */
    heldUntil: api.Timestamp | null;
    /**
     * What its player has yet to agree to, with `SitIn`.
     */
    newTerms: api.NewTerms | null;
};
/**
 * A seat that is taken or held.
 * @typedef {object} SeatState
 * @property {number} seat
 * @property {string} playerId
 * @property {string} name
 * @property {bigint} stack
 * @property {api.SeatStatus} status
 * @property {bigint} pendingChips
 * @property {boolean} owesBlinds
 * @property {boolean} inHand Whether it was dealt in to the hand in play and has not folded.
 * @property {bigint} wager
 * @property {string[]} cards In the order in which they came. One that is face down is "".
 * @property {api.MixGame | null} chosenGame In dealer's choice, the game for this player's turns.
 * @property {api.Timestamp | null} heldUntil When a seat held for the waiting list is given up.
 * @property {api.NewTerms | null} newTerms What its player has yet to agree to, with `SitIn`.
 */
/** What everybody at a table can see. The client changes it in place; do not. */
export declare class TableState {
    /** @type {api.TableInfo} */
    info: api.TableInfo;
    /** The last update that this includes. */
    sequence: bigint;
    /** @type {Map<number, SeatState>} */
    seats: Map<number, SeatState>;
    /** @type {api.Turn[]} */
    turns: api.Turn[];
    /**
     * In a table's own mix, the next turn as things stand.
     * @type {api.NextGame | null}
     */
    nextGame: api.NextGame | null;
    /**
     * How the hand in play started. Null between hands.
     * @type {api.HandStarted | null}
     */
    hand: api.HandStarted | null;
    /** @type {string[][]} */
    boards: string[][];
    /** All the chips in the middle, this round's wagers included. */
    pot: bigint;
    /** @param {api.TableSnapshot} snapshot */
    constructor({ table, sequence, seats, turns, hand, nextGame }: api.TableSnapshot);
    /** @param {string} playerId */
    seatOf(playerId: string): SeatState | null;
}
/**
 * Applies one event. A kind that is not known changes nothing.
 * @param {TableState} state
 * @param {api.Event} event
 */
export declare function applyEvent(state: TableState, event: api.Event): void;
export type Kinds = Required<api.Event>;
export type Effects = {
    [Kind in keyof Kinds]?: (state: TableState, what: Kinds[Kind]) => void;
};
