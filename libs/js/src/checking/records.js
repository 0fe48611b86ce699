// All that one client remembers of its room.

import { Store, storageInMemory } from "../store.js";
import { DealerKeys } from "./keys.js";
import { TableMemory } from "./memory.js";

/** @import { Client, ClientOptions } from "../client.js" */

/**
 * They are no member of `Client`, whose members are all public.
 * @type {WeakMap<Client, Records>}
 */
const RECORDS = new WeakMap();

export class Records {
  /** @param {ClientOptions} options */
  constructor({ baseUrl, storage = storageInMemory(), keyStorage = storage, dealerKeys }) {
    const room = `dealerd/${encodeURIComponent(String(baseUrl).replace(/\/$/, ""))}`;
    this.store = new Store(storage, room);
    this.keys = new DealerKeys(new Store(keyStorage, room), dealerKeys);
  }

  /**
   * @param {string} tableId
   * @param {string} playerId
   */
  memoryOf(tableId, playerId) {
    return new TableMemory(this.store.within("table", tableId, playerId), tableId, playerId);
  }
}

/**
 * @param {Client} client
 * @param {Records} records
 */
export function giveRecords(client, records) {
  RECORDS.set(client, records);
}

/** @param {Client} client */
export function recordsOf(client) {
  return /** @type {Records} */ (RECORDS.get(client));
}
