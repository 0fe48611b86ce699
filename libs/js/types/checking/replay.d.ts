import type * as api from "dealerd/api";
import type { Action, Prompt } from "../poker/prompts.js";
import type { HandSetup } from "../poker/setup.js";
import type { SeenHand } from "./seen-hand.js";
export type OwnTurn = {
    prompt: Prompt;
    /**
     * Empty if they were not asked.
     */
    promptId: api.Int64;
    action: Action;
    isDefault: boolean;
    /**
     * Whether the room says that they sent it.
     */
    answered: boolean;
    timedOut: boolean;
    sequence: bigint;
    /**
     * The update in which the last betting round ended.
     */
    roundSequence: bigint;
};
/**
 * Throws `BadProof` or `RuleRefusal`.
 * @param {SeenHand} hand
 * @param {HandSetup} setup
 */
export declare function replay(hand: SeenHand, setup: HandSetup): OwnTurn[];
