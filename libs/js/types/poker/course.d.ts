import type { HandState } from "./state.js";
import type { Play } from "./waits.js";
/** @import { Phase } from "./declarations.js" */
/** @import { PhaseKind } from "./events.js" */
/** @import { HandState } from "./state.js" */
/** @import { Play } from "./waits.js" */
/**
 * @param {HandState} state
 * @returns {Play}
 */
export declare function playHand(state: HandState): Play;
