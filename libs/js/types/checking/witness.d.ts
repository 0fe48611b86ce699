import type * as api from "dealerd/api";
import type { TableMemory } from "./memory.js";
import type { SeenHand } from "./seen-hand.js";
export type Notes = {
    /**
     * The one in play.
     */
    hand: SeenHand | null;
    /**
     * The player's last prompt, and when it came.
     */
    asked: {
        promptId: api.Int64;
        atMs: number;
    };
    /**
     * Seen between hands. It counts against the next.
     */
    fault: string;
};
/** It decides nothing that needs a signature or the rules. `checkHand` does that. */
export declare class Witness {
    #private;
    memory: TableMemory;
    notes: Notes;
    /**
     * @param {TableMemory} memory
     * @param {Notes} notes
     */
    constructor(memory: TableMemory, notes?: Notes);
    get hand(): SeenHand | null;
    get isSeated(): boolean;
    /**
     * Gives the hand whose end was missed, if there is one.
     * @param {api.TableSnapshot} snapshot
     */
    takeSnapshot(snapshot: api.TableSnapshot): SeenHand | null;
    /**
     * Gives the hands that it ends. In an honest room that is at most one.
     * @param {api.TableUpdate} update
     */
    takeUpdate(update: api.TableUpdate): SeenHand[];
    /** Gives up the hand in play, whose end will not come on this stream. */
    abandon(): SeenHand | null;
}
