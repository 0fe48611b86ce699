// Bomb pots: hands in which everyone antes, and the betting starts on the flop (C6, C7, P6).

import { UnknownRules } from "./errors.js";
import { GAMES, HOUSE_OPTIONS } from "./games.js";
import { applies } from "./options.js";
import { boardCount } from "./state.js";

/** @import * as api from "dealerd/api" */
/** @import { Game, Phase, Rules } from "./declarations.js" */

/** For one board and for two, how a game's id ends. */
const KINDS = ["bomb-pot", "double-bomb-pot"];

/** @type {Record<string, Game>} */
const BOMB_POTS = Object.fromEntries(
  Object.entries(GAMES)
    .filter(([, game]) => boardCount(game))
    .flatMap(([id, game]) => KINDS.map((kind, at) => [`${id}-${kind}`, declare(game, at + 1)])),
);

/** Every game that a hand can be of. */
export const DEALT_GAMES = { ...GAMES, ...BOMB_POTS };

/** @param {string} [gameId] */
export function isBombPot(gameId = "") {
  return Object.hasOwn(BOMB_POTS, gameId);
}

/**
 * The game that a bomb pot is made from. Any other is itself.
 * @param {string} [gameId]
 */
export function usualGame(gameId = "") {
  return (
    Object.keys(GAMES).find((id) => KINDS.some((kind) => gameId === `${id}-${kind}`)) ?? gameId
  );
}

/**
 * The rules of a hand whose game, but for bomb pots, would have these (C6).
 * @param {Rules} rules
 * @param {api.BombPot | undefined} bombPot
 * @param {api.Int64} [handNumber]
 * @returns {Rules}
 * @throws {UnknownRules}
 */
export function rulesOfHand(rules, bombPot, handNumber = "0") {
  if (!bombPot) {
    return rules;
  }
  const { every = 0, ante = "0", boards = 1 } = bombPot;
  if (every < 1 || boards > KINDS.length || BigInt(ante) < 1n || rules.tournament) {
    throw new UnknownRules("this client does not know such a bomb pot");
  }
  if (BigInt(handNumber) % BigInt(every) || !boardCount(rules)) {
    return rules;
  }
  const game = `${rules.game}-${KINDS[boards - 1]}`;
  const { forced, phases, options } = BOMB_POTS[game];
  const changed = {
    ...rules,
    game,
    forced,
    phases,
    smallBlind: 0n,
    bigBlind: 0n,
    bigBlindAnte: false,
    ante: BigInt(ante),
    minBet: rules.limit === "fl" ? 0n : rules.bigBlind,
  };
  const kept = [...options, ...HOUSE_OPTIONS]
    .filter((option) => Object.hasOwn(rules.options, option.name) && applies(option, changed))
    .map(({ name }) => [name, rules.options[name]]);
  return { ...changed, options: Object.fromEntries(kept) };
}

/**
 * Without the first betting round, and with each street dealt to every board.
 * @param {Game} game
 * @param {number} boards
 * @returns {Game}
 */
function declare(game, boards) {
  const firstRound = game.phases.findIndex((phase) => phase.kind === "bet");
  const phases = game.phases
    .filter((_, index) => index !== firstRound)
    .flatMap((phase) => onEachBoard(phase, boards));
  const options = game.options.filter(({ name }) => name !== "ante");
  return { ...game, forced: "ante", phases, options };
}

/**
 * @param {Phase} phase
 * @param {number} boards
 * @returns {Phase[]}
 */
function onEachBoard(phase, boards) {
  if (phase.kind !== "deal" || !phase.board) {
    return [phase];
  }
  return Array.from({ length: boards }, (_, boardNumber) => ({ ...phase, boardNumber }));
}
