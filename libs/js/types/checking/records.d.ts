import { Store } from "../store.js";
import { DealerKeys } from "./keys.js";
import { TableMemory } from "./memory.js";
import type { Client, ClientOptions } from "../client.js";
export declare class Records {
    store: Store;
    keys: DealerKeys;
    /** @param {ClientOptions} options */
    constructor({ baseUrl, storage, keyStorage, dealerKeys }: ClientOptions);
    /**
     * @param {string} tableId
     * @param {string} playerId
     */
    memoryOf(tableId: string, playerId: string): TableMemory;
}
/**
 * @param {Client} client
 * @param {Records} records
 */
export declare function giveRecords(client: Client, records: Records): void;
/** @param {Client} client */
export declare function recordsOf(client: Client): Records;
