// What a player's cards make before the showdown, in the words that the showdown would use.
// libs/dealerd/poker/so_far.py is the same in Python, and a test holds the two to each other.

import { DEALT_GAMES } from "./bomb-pots.js";
import { deckOf } from "./cards.js";
import { change } from "./options.js";
import { bestHand, readStrength, shortStrength, subsets } from "./ranking.js";

/** @import { Card } from "./cards.js" */
/** @import { Game, Half, Ranking } from "./declarations.js" */

/**
 * The best high or low that a player's cards make on one board.
 * @typedef {object} HandDescription
 * @property {boolean} low
 * @property {number} run 0, or 1 for the game's second board or the second run.
 * @property {string} description Such as "Pair of aces", or "No low".
 */

/** @type {Half[]} */
const HALVES = ["high", "low"];
const MOST_CARDS = 7;
const BOARD_CARDS = 5;
const NAMES = " ace deuce three four five six seven eight nine ten jack queen king ace".split(" ");
const SIGNS = " A23456789TJQKA";
const BADUGI_SIZES = ["", "One-card hand", "Two-card hand", "Three-card hand", "Badugi"];

/**
 * A game with only the options that change what wins. Null for one that this client does not know.
 * @param {string} id
 * @param {Record<string, string>} options
 * @returns {Game | null}
 */
export function rankingRules(id, options) {
  if (!Object.hasOwn(DEALT_GAMES, id)) {
    return null;
  }
  const game = { ...DEALT_GAMES[id], showdown: structuredClone(DEALT_GAMES[id].showdown) };
  for (const { name, values } of game.options) {
    for (const [path, part] of Object.entries(options[name] === "on" ? (values?.on ?? {}) : {})) {
      if (path.startsWith("showdown.")) {
        change(game, path, structuredClone(part));
      }
    }
  }
  return game;
}

/**
 * For each board, the high and then the low. Empty without cards, or with impossible ones.
 * @param {Game} game
 * @param {Card[]} hole
 * @param {Card[][]} boards
 * @returns {HandDescription[]}
 */
export function handSoFar(game, hole, boards) {
  const runs = boards.length ? boards : [[]];
  if (!hole.length || !runs.every((board) => arePossible(game, hole, board))) {
    return [];
  }
  const choices = subsets(hole, Math.min(hole.length, mostPlaying(game) || hole.length));
  const descriptions = [];
  for (const [run, board] of runs.entries()) {
    for (const half of HALVES) {
      const ranking = game.showdown[half];
      if (ranking) {
        const description = wordsFor(ranking, choices, board);
        descriptions.push({ low: half === "low", run, description });
      }
    }
  }
  return descriptions;
}

/**
 * @param {Game} game
 * @param {Card[]} hole
 * @param {Card[]} board
 */
function arePossible({ shortDeck = false }, hole, board) {
  const cards = [...hole, ...board];
  const deck = deckOf({ shortDeck });
  return (
    hole.length <= MOST_CARDS &&
    board.length <= BOARD_CARDS &&
    new Set(cards).size === cards.length &&
    cards.every((card) => deck.includes(card))
  );
}

/**
 * With a board, the hole cards that are kept: all three of a pineapple never play. Else 0.
 * @param {Game} game
 */
function mostPlaying({ phases }) {
  let kept = 0;
  for (const phase of phases) {
    if (phase.kind === "deal") {
      kept += phase.down ?? 0;
    } else if (phase.kind === "discard") {
      kept -= phase.count;
    }
  }
  return phases.some((phase) => phase.kind === "deal" && phase.board) ? kept : 0;
}

/**
 * @param {Ranking} ranking
 * @param {Card[][]} choices The sets of hole cards that may be kept.
 * @param {Card[]} board
 */
function wordsFor(ranking, choices, board) {
  const best = Math.max(...choices.map((hole) => bestHand(ranking, hole, board) ?? 0));
  if (best) {
    return describe(ranking, best);
  }
  if (ranking.kind === "eight-low") {
    return "No low";
  }
  const holes = ranking.omaha
    ? choices.flatMap((hole) => subsets(hole, Math.min(hole.length, 2)))
    : choices;
  const strengths = holes.map((hole) => shortStrength(ranking, [...hole, ...board].slice(0, 4)));
  return describe(ranking, Math.max(...strengths));
}

/**
 * @param {Ranking} ranking
 * @param {number} strength
 */
function describe(ranking, strength) {
  const { isLow, category, pips } = readStrength(ranking, strength);
  const top = NAMES[pips[0]];
  const spelled = pips.map((pip) => SIGNS[pip]).join("-");
  if (ranking.kind === "badugi") {
    return `${BADUGI_SIZES[pips.length]}, ${spelled}`;
  }
  switch (category) {
    case "1":
      return isLow
        ? `${top[0].toUpperCase()}${top.slice(1)} low, ${spelled}`
        : `High card, ${top}${kickers(pips.slice(1))}`;
    case "2":
      return `Pair of ${plural(pips[0])}${kickers(pips.slice(2))}`;
    case "22":
      return `Two pair, ${plural(pips[0])} and ${plural(pips[2])}${kickers(pips.slice(4))}`;
    case "3":
      return `Three of a kind, ${plural(pips[0])}${kickers(pips.slice(3))}`;
    case "straight":
      return `Straight, ${top} high`;
    case "flush":
      return `Flush, ${top} high, ${spelled}`;
    case "32":
      return `Full house, ${plural(pips[0])} full of ${plural(pips[3])}`;
    case "4":
      return `Four of a kind, ${plural(pips[0])}${kickers(pips.slice(4))}`;
    case "straight flush":
      return top === "ace" ? "Royal flush" : `Straight flush, ${top} high`;
    default:
      return `Five of a kind, ${plural(pips[0])}`;
  }
}

/** @param {number} pip */
function plural(pip) {
  return pip === 6 ? "sixes" : `${NAMES[pip]}s`;
}

/**
 * With its comma. A hand of fewer than five cards may have none.
 * @param {number[]} pips
 */
function kickers(pips) {
  const names = pips.map((pip) => NAMES[pip]).join("-");
  return pips.length ? `, ${names} kicker${pips.length > 1 ? "s" : ""}` : "";
}
