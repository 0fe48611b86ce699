import type { Card } from "./cards.js";
import type { Rules } from "./declarations.js";
import type { HandState, Player } from "./state.js";
import type { Play } from "./waits.js";
/** @import { Card } from "./cards.js" */
/** @import { Rules } from "./declarations.js" */
/** @import { HandState, Player } from "./state.js" */
/** @import { Play } from "./waits.js" */
/**
 * Nobody is asked once every card is face up, as after an all-in (S4).
 * @param {HandState} state
 * @returns {Play<boolean>} Whether all but one have mucked, and that one has not shown.
 */
export declare function showInTurn(state: HandState): Play<boolean>;
/**
 * Whether the hands shown so far leave this one no share. Unknown cards count as beaten.
 * @param {Player} player
 * @param {Player[]} players
 * @param {Rules} rules
 * @param {Card[][]} boards
 */
export declare function isBeaten(player: Player, players: Player[], { showdown }: Rules, boards: Card[][]): boolean;
