import type * as api from "dealerd/api";
import type { Bytes } from "../bytes.js";
export type Value = bigint | number | boolean | string | Bytes | (() => Promise<Bytes>) | Line;
export type Line = Value[];
export type Kinds = Required<api.Event>;
/**
 * False for such an event as a change of seats.
 * @param {api.Event} event
 */
export declare function isPlay(event: api.Event): boolean;
/**
 * Empty for an event that is no part of the play.
 * @param {api.Event} event
 * @returns {Line}
 */
export declare function lineOf(event: api.Event): Line;
/** @param {api.Event[]} events From a hand's start to its end. */
export declare function hashTranscript(events: api.Event[]): Promise<string>;
