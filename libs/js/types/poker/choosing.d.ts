import type { Choice } from "./declarations.js";
import type { HandState } from "./state.js";
import type { Play } from "./waits.js";
/** @import { Card } from "./cards.js" */
/** @import { Choice } from "./declarations.js" */
/** @import { HandState } from "./state.js" */
/** @import { Play } from "./waits.js" */
/**
 * @param {HandState} state
 * @param {Choice} phase
 * @returns {Play}
 */
export declare function choose(state: HandState, { kind, count }: Choice): Play;
