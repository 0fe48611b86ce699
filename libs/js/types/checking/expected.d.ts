import type { Line } from "../fairness/transcript.js";
import type { Event } from "../poker/events.js";
import type { Prompt } from "../poker/prompts.js";
/**
 * The transcript's lines for one command. `reshuffled` lacks its deck, `hand_shown` and
 * `hand_ranked` their cards.
 * @param {Event[]} played
 * @returns {Line[]}
 */
export declare function expectedLines(played: Event[]): Line[];
/**
 * All of a prompt's message but its id and its deadline, in the order and form of `readMessage`.
 * @param {Prompt} prompt
 */
export declare function expectedChoices(prompt: Prompt): Record<string, unknown>;
