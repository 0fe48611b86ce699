// Finding things in a table's updates, once they have been read.

/** @import * as api from "dealerd/api" */

/**
 * A copy in which only this player's private parts are left.
 * @template {api.TableUpdate | api.TableSnapshot} Message
 * @param {Message} message
 * @param {string} playerId
 * @returns {Message}
 */
export function seenBy(message, playerId) {
  const own = message.private?.filter((part) => part.playerId === playerId);
  const seen = { ...message, private: own };
  if (!own?.length) {
    delete seen.private;
  }
  return seen;
}

/** @param {api.TableUpdate[]} updates */
export function eventsIn(updates) {
  return updates.flatMap((update) => update.events ?? []);
}

/**
 * @template {keyof api.Event} Kind
 * @param {api.TableUpdate[]} updates
 * @param {Kind} kind
 * @returns {NonNullable<api.Event[Kind]>[]}
 */
export function eventsOf(updates, kind) {
  const facts = eventsIn(updates).map((event) => event[kind]);
  return facts.filter((fact) => fact !== undefined);
}

/**
 * Undefined for a kind of a later release.
 * @param {api.Event} event
 */
export function kindOf(event) {
  return /** @type {keyof api.Event | undefined} */ (Object.keys(event)[0]);
}

/** @param {api.TableUpdate} update */
export function secretsIn(update) {
  return (update.private ?? []).flatMap((part) => part.secrets ?? []);
}

/**
 * The cards of one of an update's events, if only the viewer was told them.
 * @param {api.TableUpdate} update
 * @param {number} index
 */
export function secretOf(update, index) {
  const secret = secretsIn(update).find(({ eventIndex = 0 }) => eventIndex === index);
  return secret && (secret.cards ?? []);
}

/** @param {api.Card[]} cards */
export function namesOf(cards = []) {
  return cards.map((card) => card.name ?? "");
}
