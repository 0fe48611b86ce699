import type * as api from "dealerd/api";
import type { TableMemory } from "./memory.js";
import type { OwnClock } from "./own-clock.js";
import type { SeenHand } from "./seen-hand.js";
export type Notes = {
    /**
     * The one in play.
     */
    hand: SeenHand | null;
    clock: OwnClock;
    /**
     * Seen between hands. It counts against the last and the next.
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
    /**
     * Gives the hand whose end was missed, if there is one.
     * @param {api.TableSnapshot} snapshot
     */
    takeSnapshot(snapshot: api.TableSnapshot): SeenHand | null;
    /**
     * Gives the hands that it ends. In an honest room that is at most one.
     * @param {api.TableUpdate} update
     */
    takeUpdate(update: api.TableUpdate): Generator<SeenHand, void, unknown>;
    /** Gives up the hand in play, whose end will not come on this stream. */
    abandon(): SeenHand | null;
}
