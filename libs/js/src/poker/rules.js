// From a table's settings to the rules of one of its hands.

import { rulesOfHand } from "./bomb-pots.js";
import { UnknownRules, WrongTerms } from "./errors.js";
import { GAMES, HOUSE_OPTIONS, HOUSE_RULES, MIX_OPTIONS, MIXES } from "./games.js";
import { applies, applyOption, readOption } from "./options.js";
import { withOwnStakes } from "./own-mixes.js";
import { NO_STAKES, SIZES, withMixedStakes, withStakes } from "./stakes.js";

/** @import * as api from "dealerd/api" */
/** @import { Limit, Rake, Rules, Stakes } from "./declarations.js" */

const OWN_MIX = "mix";
const ROTATIONS = ["ROTATION_IN_ORDER", "ROTATION_DEALERS_CHOICE"];

/** @type {Record<Limit, api.Limit>} */
const LIMITS = { nl: "LIMIT_NO_LIMIT", pl: "LIMIT_POT_LIMIT", fl: "LIMIT_FIXED_LIMIT" };

/**
 * The rules of a hand. In a mix it may be of any of the games, whichever's turn it is.
 * @param {api.TableConfig} config The table's settings when the hand started.
 * @param {api.HandStarted} started
 * @returns {Rules}
 * @throws {UnknownRules | WrongTerms}
 */
export function rulesOf(config, started) {
  const due = rotationOf(config).map((each) => rulesOfHand(each, config.bombPot, started.number));
  const rules = due.find(
    ({ game, limit }) => game === started.gameId && LIMITS[limit] === started.limit,
  );
  if (!rules) {
    throw new WrongTerms("the hand's game or limit is not the table's");
  }
  const stakes = { ...NO_STAKES, ...readStakes(started.stakes) };
  if (SIZES.some((size) => stakes[size] !== rules[size])) {
    throw new WrongTerms("the hand's stakes are not the table's");
  }
  if (!sameFields(started.options ?? {}, rules.options)) {
    throw new WrongTerms("the hand's options are not the table's");
  }
  rules.rake.cap = rakeCapFor(config.rake, started.players?.length ?? 0) ?? rules.rake.cap;
  if (started.rake?.caps || !sameFields(readRake(started.rake), rules.rake)) {
    throw new WrongTerms("the hand's rake is not the table's");
  }
  return rules;
}

/** @param {api.TableConfig} config */
function rotationOf(config) {
  const id = config.gameId ?? "";
  if (id === OWN_MIX) {
    return ownMixOf(config);
  }
  const isMix = Object.hasOwn(MIXES, id);
  /** @type {[game: string, limit: Limit][]} */
  const members = isMix ? MIXES[id] : [[id, limitOf(id, config.limit)]];
  const games = members.map(([game, limit]) => gameAt(config, game, limit));
  checkKnown(config, games, isMix);
  const sizes = readStakes(config.stakes);
  return isMix ? withMixedStakes(games, sizes) : [withStakes(games[0], sizes)];
}

/**
 * The games that a table lists (V8).
 * @param {api.TableConfig} config
 */
function ownMixOf(config) {
  const { games: listed = [], rotation = "" } = config;
  if (listed.length < 2 || !config.currency || !ROTATIONS.includes(rotation)) {
    throw new UnknownRules("this client does not know such a mix");
  }
  const games = listed.map(({ gameId = "", limit }) =>
    gameAt(config, gameId, limitOf(gameId, limit)),
  );
  for (const { stakes } of [config, ...listed]) {
    checkKnown({ ...config, stakes }, games, true);
  }
  const own = listed.map(({ stakes }) => readStakes(stakes));
  return withOwnStakes(games, own, readStakes(config.stakes));
}

/**
 * @param {string} id
 * @param {api.Limit | undefined} named
 */
function limitOf(id, named) {
  if (!Object.hasOwn(GAMES, id)) {
    throw new UnknownRules(`this client does not know the game ${id}`);
  }
  const limit = GAMES[id].limits.find((one) => LIMITS[one] === named);
  if (!limit) {
    throw new UnknownRules(`this client does not know ${id} at ${named}`);
  }
  return limit;
}

/**
 * A game with the table's options and rake, and no stakes yet.
 * @param {api.TableConfig} config
 * @param {string} game
 * @param {Limit} limit
 */
function gameAt(config, game, limit) {
  const { options, limits, ...declared } = GAMES[game];
  const tournament = !config.currency;
  /** @type {Rules} */
  const rules = {
    ...HOUSE_RULES,
    ...NO_STAKES,
    ...structuredClone(declared),
    game,
    limit,
    tournament,
    rake: readRake(tournament ? undefined : config.rake), // T1
    options: {},
  };
  for (const option of [...options, ...HOUSE_OPTIONS]) {
    applyOption(rules, option, config.options ?? {});
  }
  return rules;
}

/**
 * A newer room may have more options and sizes, or allow an option in more games.
 * @param {api.TableConfig} config
 * @param {Rules[]} games
 * @param {boolean} isMix
 */
function checkKnown(config, games, isMix) {
  const own = games.flatMap((rules) => GAMES[rules.game].options);
  const options = [...own, ...HOUSE_OPTIONS, ...(isMix ? MIX_OPTIONS : [])];
  for (const [name, text] of Object.entries(config.options ?? {})) {
    const option = options.find((one) => one.name === name);
    const isUsual = option && readOption(option, text) === option.usual;
    if (!option || !(isUsual || games.some((rules) => applies(option, rules)))) {
      throw new UnknownRules(`this client does not know the option ${name} of ${config.gameId}`);
    }
  }
  for (const size of Object.keys(config.stakes ?? {})) {
    if (!Object.hasOwn(NO_STAKES, size)) {
      throw new UnknownRules(`this client does not know the stake ${size}`);
    }
  }
}

/**
 * @param {api.Stakes} [stakes]
 * @returns {Partial<Stakes>}
 */
function readStakes(stakes = {}) {
  return Object.fromEntries(Object.entries(stakes).map(([size, text]) => [size, readAmount(text)]));
}

/**
 * @param {api.Rake} [rake]
 * @returns {Rake}
 */
function readRake(rake) {
  if (!rake?.basisPoints) {
    return { basisPoints: 0n, cap: 0n, noFlopNoDrop: true };
  }
  return {
    basisPoints: readAmount(String(rake.basisPoints)),
    cap: readAmount(rake.cap ?? "0"),
    noFlopNoDrop: rake.noFlopNoDrop ?? true,
  };
}

/**
 * The lower cap of a hand with so few players, if the table has one (C4).
 * @param {api.Rake | undefined} rake
 * @param {number} dealtIn
 */
function rakeCapFor(rake, dealtIn) {
  // Keys that are whole numbers come in rising order.
  const found = Object.entries(rake?.caps ?? {}).find(([players]) => dealtIn <= Number(players));
  return found && readAmount(found[1]);
}

/** @param {string} text */
function readAmount(text) {
  if (!/^\d+$/.test(text)) {
    throw new WrongTerms(`${text} is not an amount`);
  }
  return BigInt(text);
}

/**
 * @param {Record<string, unknown>} one
 * @param {Record<string, unknown>} other
 */
function sameFields(one, other) {
  return Object.keys({ ...one, ...other }).every((name) => one[name] === other[name]);
}
