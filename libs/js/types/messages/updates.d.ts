import type * as api from "dealerd/api";
/** @import * as api from "dealerd/api" */
/**
 * A copy in which only this player's private parts are left.
 * @template {api.TableUpdate | api.TableSnapshot} Message
 * @param {Message} message
 * @param {string} playerId
 * @returns {Message}
 */
export declare function seenBy<Message extends api.TableUpdate | api.TableSnapshot>(message: Message, playerId: string): Message;
/** @param {api.TableUpdate[]} updates */
export declare function eventsIn(updates: api.TableUpdate[]): api.Event[];
/**
 * @template {keyof api.Event} Kind
 * @param {api.TableUpdate[]} updates
 * @param {Kind} kind
 * @returns {NonNullable<api.Event[Kind]>[]}
 */
export declare function eventsOf<Kind extends keyof api.Event>(updates: api.TableUpdate[], kind: Kind): NonNullable<api.Event[Kind]>[];
/**
 * Undefined for a kind of a later release.
 * @param {api.Event} event
 */
export declare function kindOf(event: api.Event): keyof api.Event | undefined;
/** @param {api.TableUpdate} update */
export declare function secretsIn(update: api.TableUpdate): api.Secret[];
/**
 * The cards of one of an update's events, if only the viewer was told them.
 * @param {api.TableUpdate} update
 * @param {number} index
 */
export declare function secretOf(update: api.TableUpdate, index: number): api.Card[] | undefined;
/** @param {api.Card[]} cards */
export declare function namesOf(cards?: api.Card[]): string[];
