import type * as api from "dealerd/api";
/**
 * Refuses a statement that no hand could have, or that deals one of our games in another way.
 * @param {api.Statement} statement
 */
export declare function checkStatement(statement: api.Statement): void;
/** @param {api.Statement} statement */
export declare function hashStatement(statement: api.Statement): Promise<Uint8Array<ArrayBuffer>>;
