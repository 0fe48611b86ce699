// The shape of the games in games.js, and of the rules that a hand is played by.

/**
 * @typedef {"nl" | "pl" | "fl"} Limit
 * @typedef {"blinds" | "ante" | "button-blind"} Forced
 * @typedef {"high" | "low"} Half
 */

/**
 * @typedef {object} Ranking
 * @property {"high" | "short-deck" | "short-deck-trips" | "ace-to-five" | "eight-low"
 *   | "deuce-to-seven" | "badugi"} kind
 * @property {string} [wild] The ranks that are wild (H9).
 * @property {boolean} [omaha] Exactly two hole cards play (H3).
 */

/**
 * @typedef {object} Bet
 * @property {"bet"} kind
 * @property {boolean} [big]
 * @property {"left" | "upcards" | "opener" | "across"} [opener] By default `left`.
 * @property {"off" | "pair" | "always"} [bigOption] When the big bet may be chosen (U4).
 * @property {number} [jacksToOpen] For how many deals the first bet needs jacks (V3).
 */

/**
 * @typedef {object} Draw
 * @property {"draw"} kind
 * @property {"any" | "3" | "4" | "3A" | "3AW"} [limit] By default `any` (D4).
 * @property {number} [forfeit] How many fewer cards come back than were discarded (V4).
 */

/**
 * @typedef {object} Deal
 * @property {"deal"} kind
 * @property {number} [down]
 * @property {number} [up]
 * @property {number} [board]
 * @property {string} [street]
 * @property {number} [boardNumber] Which of the game's boards gets the cards, from 0 (P6).
 */

/**
 * @typedef {{kind: "discard" | "pass" | "expose", count: number}} Choice
 * @typedef {{kind: "trade", laps: number}} Trade
 * @typedef {Deal | Bet | Draw | Choice | Trade} Phase
 */

/**
 * A change to the rules is given by a path into them, such as `phases.3.opener`.
 * @typedef {object} Option
 * @property {string} name
 * @property {string} usual The value that changes nothing.
 * @property {string} [inTournaments] A tournament's default, if that is another value.
 * @property {Record<string, unknown[]>} [needs] The traits of the games in which it applies.
 * @property {Record<string, Record<string, unknown>>} [values] What each other value changes.
 * @property {[number, number]} [range] The smallest and largest value, if it takes a number.
 * @property {string[]} [sets] Where that number goes.
 */

/**
 * @typedef {object} Game
 * @property {Forced} forced
 * @property {Phase[]} phases
 * @property {{high?: Ranking, low?: Ranking}} showdown
 * @property {boolean} [stud]
 * @property {boolean} [shortDeck]
 * @property {Limit[]} limits
 * @property {Option[]} options Its own, which come before the house's.
 */

/**
 * @typedef {object} HouseRules
 * @property {boolean} stud
 * @property {boolean} shortDeck
 * @property {number} cap Counted wagers in a fixed-limit round (B12); 0 for no cap.
 * @property {boolean} uncapHeadsUp
 * @property {boolean} movingButton
 * @property {boolean} bigBlindAnte
 * @property {boolean} straddle
 * @property {boolean} buttonStraddle
 * @property {number} restraddles How many may follow a straddle (F11).
 * @property {number} handCap The most that a hand can cost a player (C5); 0 for no cap.
 * @property {boolean} exposeAllIn
 * @property {boolean} runItTwice
 * @property {boolean} tournament
 * @property {boolean} studButton
 * @property {boolean} showAll
 * @property {boolean} showInTurn
 */

/**
 * @typedef {"smallBlind" | "bigBlind" | "ante" | "bringIn" | "smallBet" | "bigBet" | "minBet"} Size
 * @typedef {Record<Size, bigint>} Stakes A size that the game does not use is 0.
 * @typedef {{basisPoints: bigint, cap: bigint, noFlopNoDrop: boolean}} Rake
 */

/**
 * @typedef {object} Terms
 * @property {string} game
 * @property {Limit} limit
 * @property {Rake} rake
 * @property {Record<string, string>} options Those that differ from a cash game's defaults.
 */

/** @typedef {Pick<Game, "forced" | "phases" | "showdown"> & HouseRules & Terms & Stakes} Rules */

export {};
