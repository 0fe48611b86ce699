// `make generate` writes this file from the games that libs/dealerd/poker declares.

/** @import { Game, HouseRules, Limit, Option } from "./declarations.js" */

/** @type {HouseRules} */
export const HOUSE_RULES = {
  stud: false,
  shortDeck: false,
  cap: 4,
  uncapHeadsUp: false,
  movingButton: false,
  bigBlindAnte: false,
  straddle: false,
  exposeAllIn: true,
  runItTwice: false,
  tournament: false,
  studButton: false,
  showAll: false,
  showInTurn: false,
  buttonStraddle: false,
  restraddles: 0,
  handCap: 0,
};

/** @type {Record<string, string>} */
export const SYNONYMS = { true: "on", yes: "on", 1: "on", false: "off", no: "off", 0: "off" };

/** @type {Option[]} */
export const HOUSE_OPTIONS = [
  {
    name: "button",
    usual: "dead",
    needs: { forced: ["blinds"] },
    values: { moving: { movingButton: true } },
  },
  {
    name: "big_blind_ante",
    usual: "off",
    needs: { forced: ["blinds"] },
    values: { on: { bigBlindAnte: true } },
  },
  {
    name: "straddle",
    usual: "off",
    needs: { forced: ["blinds"], limit: ["nl", "pl"], tournament: [false] },
    values: { on: { straddle: true } },
  },
  {
    name: "button_straddle",
    usual: "off",
    needs: { forced: ["blinds"], limit: ["nl", "pl"], tournament: [false] },
    values: { on: { buttonStraddle: true } },
  },
  {
    name: "restraddles",
    usual: "0",
    needs: { forced: ["blinds"], limit: ["nl", "pl"], tournament: [false] },
    range: [0, 7],
    sets: ["restraddles"],
  },
  {
    name: "hand_cap",
    usual: "0",
    needs: { tournament: [false] },
    range: [0, 1000000000000000],
    sets: ["handCap"],
  },
  { name: "cap", usual: "4", needs: { limit: ["fl"] }, range: [0, 100], sets: ["cap"] },
  {
    name: "uncap_heads_up",
    usual: "off",
    needs: { limit: ["fl"] },
    values: { on: { uncapHeadsUp: true } },
  },
  {
    name: "expose_all_in",
    usual: "on",
    needs: { tournament: [false] },
    values: { off: { exposeAllIn: false } },
  },
  {
    name: "run_it_twice",
    usual: "off",
    needs: { tournament: [false], board: [true] },
    values: { on: { runItTwice: true } },
  },
  {
    name: "showdown",
    usual: "auto",
    values: { all: { showAll: true }, "in-turn": { showInTurn: true } },
  },
];

/** @type {Option[]} */
export const MIX_OPTIONS = [{ name: "hands_per_game", usual: "", range: [1, 1000], sets: [] }];

/** @type {Option} */
const ANTE = { name: "ante", usual: "0", range: [0, 1000000000000000], sets: [] };

/** @type {Option} */
const HI_LO = {
  name: "hi_lo",
  usual: "off",
  values: { on: { "showdown.low": { kind: "eight-low", omaha: true } } },
};

/** @type {Option} */
const TRIPS_BEAT_STRAIGHT = {
  name: "trips_beat_straight",
  usual: "off",
  values: { on: { "showdown.high.kind": "short-deck-trips" } },
};

/** @type {Option} */
const HI_LO_2 = {
  name: "hi_lo",
  usual: "off",
  values: { on: { "showdown.low": { kind: "eight-low" } } },
};

/** @type {Option} */
const FOURTH_STREET_BIG = {
  name: "fourth_street_big",
  usual: "pair",
  inTournaments: "off",
  values: { off: { "phases.3.bigOption": "off" }, always: { "phases.3.bigOption": "always" } },
};

/** @type {Option} */
const BRING_IN = { name: "bring_in", usual: "", range: [0, 1000000000000000], sets: [] };

/** @type {Option} */
const DEALER_BUTTON = { name: "dealer_button", usual: "off", values: { on: { studButton: true } } };

/** @type {Option} */
const FOURTH_STREET_BIG_2 = {
  name: "fourth_street_big",
  usual: "off",
  values: { pair: { "phases.3.bigOption": "pair" }, always: { "phases.3.bigOption": "always" } },
};

/** @type {Option} */
const FORCED = { name: "forced", usual: "blinds", values: { ante: { forced: "ante" } } };

/** @type {Option} */
const SECOND_OPENER = {
  name: "second_opener",
  usual: "left",
  values: { opener: { "phases.3.opener": "opener" }, across: { "phases.3.opener": "across" } },
};

/** @type {Option} */
const DRAW = {
  name: "draw",
  usual: "any",
  values: { 3: { "phases.2.limit": "3" }, "3A": { "phases.2.limit": "3A" } },
};

/** @type {Option} */
const FORCED_2 = { name: "forced", usual: "ante", values: { blinds: { forced: "blinds" } } };

/** @type {Option} */
const SECOND_OPENER_2 = {
  name: "second_opener",
  usual: "across",
  values: { left: { "phases.3.opener": "left" }, opener: { "phases.3.opener": "opener" } },
};

/** @type {Option} */
const MAX_ANTES = { name: "max_antes", usual: "3", range: [1, 10], sets: ["phases.1.jacksToOpen"] };

/** @type {Option} */
const DRAW_2 = {
  name: "draw",
  usual: "4",
  values: { any: { "phases.2.limit": "any" }, "3A": { "phases.2.limit": "3A" } },
};

/** @type {Option} */
const TRADE_LAPS = { name: "trade_laps", usual: "3", range: [1, 10], sets: ["phases.2.laps"] };

/** @type {Option} */
const ROLL_OUT = {
  name: "roll_out",
  usual: "off",
  values: {
    on: {
      "phases.11": { kind: "expose", count: 1 },
      "phases.12": { kind: "bet", big: true },
      "phases.13": { kind: "expose", count: 1 },
      "phases.14": { kind: "bet", big: true },
      "phases.15": { kind: "expose", count: 1 },
      "phases.16": { kind: "bet", big: true },
    },
    all: {
      "phases.11": { kind: "expose", count: 1 },
      "phases.12": { kind: "bet", big: true },
      "phases.13": { kind: "expose", count: 1 },
      "phases.14": { kind: "bet", big: true },
      "phases.15": { kind: "expose", count: 1 },
      "phases.16": { kind: "bet", big: true },
      "phases.17": { kind: "expose", count: 1 },
      "phases.18": { kind: "bet", big: true },
    },
  },
};

/** @type {Record<string, Game>} */
export const GAMES = {
  holdem: {
    forced: "blinds",
    phases: [
      { kind: "deal", down: 2 },
      { kind: "bet" },
      { kind: "deal", board: 3, street: "flop" },
      { kind: "bet" },
      { kind: "deal", board: 1, street: "turn" },
      { kind: "bet", big: true },
      { kind: "deal", board: 1, street: "river" },
      { kind: "bet", big: true },
    ],
    showdown: { high: { kind: "high" } },
    limits: ["nl", "pl", "fl"],
    options: [ANTE],
  },
  omaha: {
    forced: "blinds",
    phases: [
      { kind: "deal", down: 4 },
      { kind: "bet" },
      { kind: "deal", board: 3, street: "flop" },
      { kind: "bet" },
      { kind: "deal", board: 1, street: "turn" },
      { kind: "bet", big: true },
      { kind: "deal", board: 1, street: "river" },
      { kind: "bet", big: true },
    ],
    showdown: { high: { kind: "high", omaha: true } },
    limits: ["nl", "pl", "fl"],
    options: [],
  },
  "omaha-hi-lo": {
    forced: "blinds",
    phases: [
      { kind: "deal", down: 4 },
      { kind: "bet" },
      { kind: "deal", board: 3, street: "flop" },
      { kind: "bet" },
      { kind: "deal", board: 1, street: "turn" },
      { kind: "bet", big: true },
      { kind: "deal", board: 1, street: "river" },
      { kind: "bet", big: true },
    ],
    showdown: { high: { kind: "high", omaha: true }, low: { kind: "eight-low", omaha: true } },
    limits: ["nl", "pl", "fl"],
    options: [],
  },
  "omaha-5": {
    forced: "blinds",
    phases: [
      { kind: "deal", down: 5 },
      { kind: "bet" },
      { kind: "deal", board: 3, street: "flop" },
      { kind: "bet" },
      { kind: "deal", board: 1, street: "turn" },
      { kind: "bet", big: true },
      { kind: "deal", board: 1, street: "river" },
      { kind: "bet", big: true },
    ],
    showdown: { high: { kind: "high", omaha: true } },
    limits: ["nl", "pl", "fl"],
    options: [HI_LO],
  },
  "omaha-6": {
    forced: "blinds",
    phases: [
      { kind: "deal", down: 6 },
      { kind: "bet" },
      { kind: "deal", board: 3, street: "flop" },
      { kind: "bet" },
      { kind: "deal", board: 1, street: "turn" },
      { kind: "bet", big: true },
      { kind: "deal", board: 1, street: "river" },
      { kind: "bet", big: true },
    ],
    showdown: { high: { kind: "high", omaha: true } },
    limits: ["nl", "pl", "fl"],
    options: [HI_LO],
  },
  "short-deck": {
    forced: "button-blind",
    phases: [
      { kind: "deal", down: 2 },
      { kind: "bet" },
      { kind: "deal", board: 3, street: "flop" },
      { kind: "bet" },
      { kind: "deal", board: 1, street: "turn" },
      { kind: "bet", big: true },
      { kind: "deal", board: 1, street: "river" },
      { kind: "bet", big: true },
    ],
    showdown: { high: { kind: "short-deck" } },
    shortDeck: true,
    limits: ["nl", "pl", "fl"],
    options: [TRIPS_BEAT_STRAIGHT],
  },
  pineapple: {
    forced: "blinds",
    phases: [
      { kind: "deal", down: 3 },
      { kind: "bet" },
      { kind: "discard", count: 1 },
      { kind: "deal", board: 3, street: "flop" },
      { kind: "bet" },
      { kind: "deal", board: 1, street: "turn" },
      { kind: "bet", big: true },
      { kind: "deal", board: 1, street: "river" },
      { kind: "bet", big: true },
    ],
    showdown: { high: { kind: "high" } },
    limits: ["nl", "pl", "fl"],
    options: [],
  },
  "crazy-pineapple": {
    forced: "blinds",
    phases: [
      { kind: "deal", down: 3 },
      { kind: "bet" },
      { kind: "deal", board: 3, street: "flop" },
      { kind: "bet" },
      { kind: "discard", count: 1 },
      { kind: "deal", board: 1, street: "turn" },
      { kind: "bet", big: true },
      { kind: "deal", board: 1, street: "river" },
      { kind: "bet", big: true },
    ],
    showdown: { high: { kind: "high" } },
    limits: ["nl", "pl", "fl"],
    options: [HI_LO_2],
  },
  "seven-card-stud": {
    forced: "ante",
    phases: [
      { kind: "deal", down: 2, up: 1, street: "third street" },
      { kind: "bet", opener: "upcards" },
      { kind: "deal", up: 1, street: "fourth street" },
      { kind: "bet", opener: "upcards", bigOption: "pair" },
      { kind: "deal", up: 1, street: "fifth street" },
      { kind: "bet", big: true, opener: "upcards" },
      { kind: "deal", up: 1, street: "sixth street" },
      { kind: "bet", big: true, opener: "upcards" },
      { kind: "deal", down: 1, street: "seventh street" },
      { kind: "bet", big: true, opener: "upcards" },
    ],
    showdown: { high: { kind: "high" } },
    stud: true,
    limits: ["fl"],
    options: [FOURTH_STREET_BIG],
  },
  "stud-hi-lo": {
    forced: "ante",
    phases: [
      { kind: "deal", down: 2, up: 1, street: "third street" },
      { kind: "bet", opener: "upcards" },
      { kind: "deal", up: 1, street: "fourth street" },
      { kind: "bet", opener: "upcards" },
      { kind: "deal", up: 1, street: "fifth street" },
      { kind: "bet", big: true, opener: "upcards" },
      { kind: "deal", up: 1, street: "sixth street" },
      { kind: "bet", big: true, opener: "upcards" },
      { kind: "deal", down: 1, street: "seventh street" },
      { kind: "bet", big: true, opener: "upcards" },
    ],
    showdown: { high: { kind: "high" }, low: { kind: "eight-low" } },
    stud: true,
    limits: ["fl"],
    options: [],
  },
  razz: {
    forced: "ante",
    phases: [
      { kind: "deal", down: 2, up: 1, street: "third street" },
      { kind: "bet", opener: "upcards" },
      { kind: "deal", up: 1, street: "fourth street" },
      { kind: "bet", opener: "upcards" },
      { kind: "deal", up: 1, street: "fifth street" },
      { kind: "bet", big: true, opener: "upcards" },
      { kind: "deal", up: 1, street: "sixth street" },
      { kind: "bet", big: true, opener: "upcards" },
      { kind: "deal", down: 1, street: "seventh street" },
      { kind: "bet", big: true, opener: "upcards" },
    ],
    showdown: { low: { kind: "ace-to-five" } },
    stud: true,
    limits: ["fl"],
    options: [],
  },
  "five-card-stud": {
    forced: "ante",
    phases: [
      { kind: "deal", down: 1, up: 1, street: "second street" },
      { kind: "bet", opener: "upcards" },
      { kind: "deal", up: 1, street: "third street" },
      { kind: "bet", opener: "upcards" },
      { kind: "deal", up: 1, street: "fourth street" },
      { kind: "bet", big: true, opener: "upcards" },
      { kind: "deal", up: 1, street: "fifth street" },
      { kind: "bet", big: true, opener: "upcards" },
    ],
    showdown: { high: { kind: "high" } },
    stud: true,
    limits: ["fl"],
    options: [BRING_IN, DEALER_BUTTON, FOURTH_STREET_BIG_2],
  },
  "five-card-draw": {
    forced: "blinds",
    phases: [
      { kind: "deal", down: 5 },
      { kind: "bet" },
      { kind: "draw" },
      { kind: "bet", big: true },
    ],
    showdown: { high: { kind: "high" } },
    limits: ["nl", "pl", "fl"],
    options: [FORCED, SECOND_OPENER, DRAW],
  },
  "heinz-57": {
    forced: "ante",
    phases: [
      { kind: "deal", down: 5 },
      { kind: "bet" },
      { kind: "draw", limit: "3AW" },
      { kind: "bet", big: true },
    ],
    showdown: { high: { kind: "high", wild: "57" } },
    limits: ["nl", "pl", "fl"],
    options: [FORCED_2, SECOND_OPENER],
  },
  "dr-pepper": {
    forced: "ante",
    phases: [
      { kind: "deal", down: 5 },
      { kind: "bet" },
      { kind: "draw", limit: "3" },
      { kind: "bet", big: true, opener: "across" },
    ],
    showdown: { high: { kind: "high", wild: "24T" } },
    limits: ["nl", "pl", "fl"],
    options: [FORCED_2, SECOND_OPENER_2],
  },
  "jacks-or-better": {
    forced: "ante",
    phases: [
      { kind: "deal", down: 5 },
      { kind: "bet", jacksToOpen: 3 },
      { kind: "draw" },
      { kind: "bet", big: true, opener: "opener" },
    ],
    showdown: { high: { kind: "high" } },
    limits: ["nl", "pl", "fl"],
    options: [MAX_ANTES, FORCED_2],
  },
  "honky-tonk": {
    forced: "ante",
    phases: [
      { kind: "deal", down: 5 },
      { kind: "bet" },
      { kind: "draw", limit: "3A" },
      { kind: "bet", big: true },
    ],
    showdown: { high: { kind: "high", wild: "3" }, low: { kind: "ace-to-five", wild: "K" } },
    limits: ["nl", "pl", "fl"],
    options: [FORCED_2, SECOND_OPENER],
  },
  "seven-card-draw": {
    forced: "ante",
    phases: [
      { kind: "deal", down: 7 },
      { kind: "bet" },
      { kind: "draw", limit: "4" },
      { kind: "bet", big: true },
    ],
    showdown: { high: { kind: "high" } },
    limits: ["nl", "pl", "fl"],
    options: [FORCED_2, SECOND_OPENER, DRAW_2],
  },
  "six-back": {
    forced: "ante",
    phases: [
      { kind: "deal", down: 6 },
      { kind: "bet" },
      { kind: "draw", limit: "4", forfeit: 1 },
      { kind: "bet", big: true },
    ],
    showdown: { high: { kind: "high" } },
    limits: ["nl", "pl", "fl"],
    options: [FORCED_2, SECOND_OPENER],
  },
  trees: {
    forced: "ante",
    phases: [
      { kind: "deal", down: 5 },
      { kind: "bet" },
      { kind: "trade", laps: 3 },
      { kind: "bet", big: true },
    ],
    showdown: { high: { kind: "high" } },
    limits: ["nl", "pl", "fl"],
    options: [FORCED_2, SECOND_OPENER, TRADE_LAPS],
  },
  anaconda: {
    forced: "ante",
    phases: [
      { kind: "deal", down: 7 },
      { kind: "bet" },
      { kind: "pass", count: 3 },
      { kind: "bet" },
      { kind: "pass", count: 2 },
      { kind: "bet", big: true },
      { kind: "pass", count: 1 },
      { kind: "bet", big: true },
      { kind: "discard", count: 2 },
      { kind: "expose", count: 1 },
      { kind: "bet", big: true },
    ],
    showdown: { high: { kind: "high" } },
    limits: ["nl", "pl", "fl"],
    options: [ROLL_OUT],
  },
  "2-7-triple-draw": {
    forced: "blinds",
    phases: [
      { kind: "deal", down: 5 },
      { kind: "bet" },
      { kind: "draw" },
      { kind: "bet" },
      { kind: "draw" },
      { kind: "bet", big: true },
      { kind: "draw" },
      { kind: "bet", big: true },
    ],
    showdown: { low: { kind: "deuce-to-seven" } },
    limits: ["nl", "pl", "fl"],
    options: [],
  },
  "2-7-single-draw": {
    forced: "blinds",
    phases: [
      { kind: "deal", down: 5 },
      { kind: "bet" },
      { kind: "draw" },
      { kind: "bet", big: true },
    ],
    showdown: { low: { kind: "deuce-to-seven" } },
    limits: ["nl", "pl", "fl"],
    options: [ANTE],
  },
  badugi: {
    forced: "blinds",
    phases: [
      { kind: "deal", down: 4 },
      { kind: "bet" },
      { kind: "draw" },
      { kind: "bet" },
      { kind: "draw" },
      { kind: "bet", big: true },
      { kind: "draw" },
      { kind: "bet", big: true },
    ],
    showdown: { low: { kind: "badugi" } },
    limits: ["nl", "pl", "fl"],
    options: [],
  },
};

/** @type {Record<string, [game: string, limit: Limit][]>} */
export const MIXES = {
  horse: [
    ["holdem", "fl"],
    ["omaha-hi-lo", "fl"],
    ["razz", "fl"],
    ["seven-card-stud", "fl"],
    ["stud-hi-lo", "fl"],
  ],
  "eight-game": [
    ["2-7-triple-draw", "fl"],
    ["holdem", "fl"],
    ["omaha-hi-lo", "fl"],
    ["razz", "fl"],
    ["seven-card-stud", "fl"],
    ["stud-hi-lo", "fl"],
    ["holdem", "nl"],
    ["omaha", "pl"],
  ],
};
