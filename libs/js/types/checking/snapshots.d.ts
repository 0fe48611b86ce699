import type * as api from "dealerd/api";
import type { SeenHand } from "./seen-hand.js";
/** @import * as api from "dealerd/api" */
/** @import { SeenHand } from "./seen-hand.js" */
/**
 * @param {api.TableSnapshot} snapshot
 * @param {SeenHand} hand
 */
export declare function followsFromUpdates(snapshot: api.TableSnapshot, hand: SeenHand): boolean;
