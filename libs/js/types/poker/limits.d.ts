import type { Bet } from "./declarations.js";
import type { HandState, Player } from "./state.js";
export type Sizing = {
    /**
     *   What a player who can beat `high` may raise to.
     */
    range: (player: Player, high: bigint) => [smallest: bigint, largest: bigint] | null;
    /**
     *   Notes a bet or raise from `high` to `wager`, made while `active` players had chips.
     */
    lift: (high: bigint, wager: bigint, active: number) => void;
    /**
     * Notes that a player has had a turn.
     */
    acted: (player: Player, high: bigint) => void;
};
/** @import { Bet } from "./declarations.js" */
/** @import { HandState, Player } from "./state.js" */
/**
 * The sizes of one round's bets.
 * @typedef {object} Sizing
 * @property {(player: Player, high: bigint) => [smallest: bigint, largest: bigint] | null} range
 *   What a player who can beat `high` may raise to.
 * @property {(high: bigint, wager: bigint, active: number) => void} lift
 *   Notes a bet or raise from `high` to `wager`, made while `active` players had chips.
 * @property {(player: Player, high: bigint) => void} acted Notes that a player has had a turn.
 */
/** @implements {Sizing} */
export declare class NoOrPotLimit implements Sizing {
    #private;
    /**
     * @param {HandState} state
     * @param {bigint} blind
     */
    constructor(state: HandState, blind: bigint);
    /** @type {Sizing["range"]} */
    range(player: Player, high: bigint): [smallest: bigint, largest: bigint] | null;
    /** @type {Sizing["lift"]} */
    lift(high: bigint, wager: bigint): void;
    /** @type {Sizing["acted"]} */
    acted(player: Player, high: bigint): void;
}
/** @implements {Sizing} */
export declare class FixedLimit implements Sizing {
    #private;
    /**
     * @param {HandState} state
     * @param {Bet} phase
     * @param {{blind: bigint, bringIn: bigint, active: number}} start
     */
    constructor(state: HandState, phase: Bet, { blind, bringIn, active }: {
        blind: bigint;
        bringIn: bigint;
        active: number;
    });
    /** @type {Sizing["range"]} */
    range(player: Player): [smallest: bigint, largest: bigint] | null;
    /** @type {Sizing["lift"]} */
    lift(_high: bigint, wager: bigint, active: number): void;
    /** @type {Sizing["acted"]} */
    acted(player: Player): void;
}
