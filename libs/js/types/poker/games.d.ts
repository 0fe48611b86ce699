import type { Game, HouseRules, Limit, Option } from "./declarations.js";
/** @import { Game, HouseRules, Limit, Option } from "./declarations.js" */
/** @type {HouseRules} */
export declare const HOUSE_RULES: HouseRules;
/** @type {Record<string, string>} */
export declare const SYNONYMS: Record<string, string>;
/** @type {Option[]} */
export declare const HOUSE_OPTIONS: Option[];
/** @type {Option[]} */
export declare const MIX_OPTIONS: Option[];
/** @type {Record<string, Game>} */
export declare const GAMES: Record<string, Game>;
/** @type {Record<string, [game: string, limit: Limit][]>} */
export declare const MIXES: Record<string, [game: string, limit: Limit][]>;
