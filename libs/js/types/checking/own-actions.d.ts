import type { TableMemory } from "./memory.js";
import type { OwnTurn } from "./replay.js";
import type { SeenHand } from "./seen-hand.js";
/**
 * Throws `BadProof` if an action that was sent came back as another.
 * @param {OwnTurn[]} turns
 * @param {SeenHand} hand
 * @param {TableMemory} memory
 */
export declare function doubtsAbout(turns: OwnTurn[], hand: SeenHand, memory: TableMemory): Generator<"one of your actions was not sent from here" | "the hand had more actions of yours than this client remembers" | "the table decided for you without asking" | "the table decided for you, though you had sent an action" | "you were timed out, and this client did not see your clock run", void, unknown>;
