import type * as api from "dealerd/api";
export type SeenHand = {
    tableId: string;
    playerId: string;
    /**
     * The player's, as the dealer signed it. 0 for a spectator.
     */
    seat: number;
    /**
     * As it first came. The hand is held to this.
     */
    started: api.HandStarted;
    /**
     * The table's, when the hand started.
     */
    config: api.TableConfig;
    /**
     * The player's own, if the hand has its seal.
     */
    cut: api.Base64;
    /**
     * Whether the table changed between the start and `config`.
     */
    joinedLate: boolean;
    /**
     * Whether the player was away when the stream's part of the hand ended.
     */
    away: boolean;
    /**
     * Whether the stream has had no snapshot since the hand before.
     */
    unbroken: boolean;
    /**
     * Whether one of its players was not in the hand before, or was
     * seen to leave after it.
     */
    hasNewcomers: boolean;
    /**
     * Each seat's choice of game when the hand
     * started, if that moment was seen.
     */
    choices?: Record<number, api.MixGame | null>;
    /**
     * With no private parts but the player's.
     */
    updates: api.TableUpdate[];
    /**
     * By sequence number, the updates that a
     * snapshot or a fetch has sent again.
     */
    replaced: Record<string, api.TableUpdate>;
    /**
     * The player's own prompts that stayed open for a fair time.
     */
    waitedOut: api.Int64[];
    /**
     * The highest sequence number that the player has been shown.
     */
    reached: api.Int64;
    /**
     * Whether those numbers only rose. Else they cannot tell when a choice
     * was made.
     */
    inOrder: boolean;
    /**
     * The last of them at which the player was not away.
     */
    presentUntil: api.Int64;
    /**
     * For each such number that an absence followed, the
     * last one in that absence.
     */
    absences: Record<string, api.Int64>;
    /**
     * What the room was caught at along the way.
     */
    faults: string[];
};
/** @import * as api from "dealerd/api" */
/**
 * It is plain JSON, so that it can be stored.
 * @typedef {object} SeenHand
 * @property {string} tableId
 * @property {string} playerId
 * @property {number} seat The player's, as the dealer signed it. 0 for a spectator.
 * @property {api.HandStarted} started As it first came. The hand is held to this.
 * @property {api.TableConfig} config The table's, when the hand started.
 * @property {api.Base64} cut The player's own, if the hand has its seal.
 * @property {boolean} joinedLate Whether the table changed between the start and `config`.
 * @property {boolean} away Whether the player was away when the stream's part of the hand ended.
 * @property {boolean} unbroken Whether the stream has had no snapshot since the hand before.
 * @property {boolean} hasNewcomers Whether one of its players was not in the hand before, or was
 *   seen to leave after it.
 * @property {Record<number, api.MixGame | null>} [choices] Each seat's choice of game when the hand
 *   started, if that moment was seen.
 * @property {api.TableUpdate[]} updates With no private parts but the player's.
 * @property {Record<string, api.TableUpdate>} replaced By sequence number, the updates that a
 *   snapshot or a fetch has sent again.
 * @property {api.Int64[]} waitedOut The player's own prompts that stayed open for a fair time.
 * @property {api.Int64} reached The highest sequence number that the player has been shown.
 * @property {boolean} inOrder Whether those numbers only rose. Else they cannot tell when a choice
 *   was made.
 * @property {api.Int64} presentUntil The last of them at which the player was not away.
 * @property {Record<string, api.Int64>} absences For each such number that an absence followed, the
 *   last one in that absence.
 * @property {string[]} faults What the room was caught at along the way.
 */
export declare const REWRITTEN = "the room changed its story of this hand";
export declare const REWOUND = "the room went back in time during the hand, and voided it";
export declare const WITHHELD = "the hand began before your sign-in took effect, so your cards were withheld";
/**
 * @param {{tableId: string, playerId: string}} viewer
 * @param {api.HandStarted} started
 * @param {api.TableConfig} config
 * @returns {SeenHand}
 */
export declare function newHand({ tableId, playerId }: {
    tableId: string;
    playerId: string;
}, started: api.HandStarted, config: api.TableConfig): SeenHand;
/**
 * Whether a stored hand was voided by a rewind, and so may lack updates that were sent.
 * @param {api.TableUpdate[]} updates
 */
export declare function endsInRewind(updates: api.TableUpdate[]): boolean;
/**
 * Whether the room has said that the hand began before the player's session did.
 * @param {SeenHand} hand
 */
export declare function isWithheld({ updates, replaced }: SeenHand): boolean;
/**
 * @param {SeenHand} hand
 * @returns {SeenHand}
 */
export declare function asSpectator(hand: SeenHand): SeenHand;
/** @param {SeenHand} hand */
export declare function endOf(hand: SeenHand): api.HandEnded | undefined;
/**
 * Of a hand whose end has not come, only its table and number.
 * @param {SeenHand} hand
 * @returns {api.HandSummary}
 */
export declare function summaryOf(hand: SeenHand): api.HandSummary;
/**
 * @param {SeenHand} hand
 * @param {api.TableUpdate[]} updates
 */
export declare function replaceUpdates(hand: SeenHand, updates: api.TableUpdate[]): void;
/**
 * @param {SeenHand} hand
 * @param {api.Int64 | undefined} sequence
 * @param {{away: boolean}} player
 */
export declare function reach(hand: SeenHand, sequence: api.Int64 | undefined, { away }: {
    away: boolean;
}): void;
/**
 * Whether the player had given the table cause to decide for them (G6).
 * @param {SeenHand} hand
 * @param {bigint} sequence
 */
export declare function wasAwayAt({ away, presentUntil, absences }: SeenHand, sequence: bigint): boolean;
/**
 * Whether the room has since told another story than the one that was shown.
 * @param {SeenHand} hand
 */
export declare function isRewritten(hand: SeenHand): boolean;
/**
 * Whether it has cards or a prompt, which only a player in the hand may get.
 * @param {api.PrivateUpdate} part
 */
export declare function showsPlay({ secrets, holding, lateOpenings, prompt }: api.PrivateUpdate): boolean;
