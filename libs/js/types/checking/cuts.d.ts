import type * as api from "dealerd/api";
import type { Store } from "../store.js";
export type Secrets = {
    /**
     * The cuts that no hand has taken yet.
     */
    sealed: {
        hash: api.Base64;
        cut: api.Base64;
    }[];
    /**
     * The last hand that took one, as
     * it was before its cut was revealed.
     */
    bound?: {
        started: api.HandStarted;
        cut: api.Base64;
    };
};
/**
 * A clock may have been restarted between the two.
 * @param {api.HandStarted} one
 * @param {api.HandStarted} other
 */
export declare function isSameStart(one: api.HandStarted, other: api.HandStarted): boolean;
/** The secrets behind the seals. Each is revealed for one start of one hand, and no other. */
export declare class Cuts {
    #private;
    /**
     * @param {Store} store
     * @param {string} tableId
     * @param {string} playerId
     */
    constructor(store: Store, tableId: string, playerId: string);
    get bound(): api.HandStarted | undefined;
    /** Makes a fresh cut, and gives its hash for the room to keep on file. */
    seal(): Promise<string>;
    /**
     * The cut that this hand has sealed, if any. From now on it serves only this very start.
     * @param {api.HandStarted} started
     */
    cutFor(started: api.HandStarted): string;
}
