import type * as api from "dealerd/api";
export type OwnCut = {
    root: api.Base64;
    cut: api.Base64;
};
/** @import * as api from "dealerd/api" */
/**
 * A cut that the player revealed, and the root of the deck that it was revealed for.
 * @typedef {{root: api.Base64, cut: api.Base64}} OwnCut
 */
/**
 * Throws `BadDeal` unless the deal checks out.
 * @param {api.TableUpdate[]} updates From the hand's start to its end.
 * @param {string} playerId
 * @param {api.Base64[]} dealerKeys
 * @param {OwnCut | null} [ownCut]
 * @returns {Promise<number>} How many cards were checked.
 */
export declare function verifyHand(updates: api.TableUpdate[], playerId: string, dealerKeys: api.Base64[], ownCut?: OwnCut | null): Promise<number>;
/**
 * @template {keyof api.Event} Kind
 * @param {api.TableUpdate[]} updates
 * @param {Kind} kind
 * @returns {NonNullable<api.Event[Kind]>[]}
 */
export declare function eventsOf<Kind extends keyof api.Event>(updates: api.TableUpdate[], kind: Kind): NonNullable<api.Event[Kind]>[];
