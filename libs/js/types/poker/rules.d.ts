import type * as api from "dealerd/api";
import type { Rules } from "./declarations.js";
/**
 * The rules of a hand. In a mix it may be of any of the games, whichever's turn it is.
 * @param {api.TableConfig} config The table's settings when the hand started.
 * @param {api.HandStarted} started
 * @returns {Rules}
 * @throws {UnknownRules | WrongTerms}
 */
export declare function rulesOf(config: api.TableConfig, started: api.HandStarted): Rules;
