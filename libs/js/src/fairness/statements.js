// What is fixed about a hand before its deck is shuffled.

import { fromBase64, u32, u64 } from "../bytes.js";
import { DEALT_GAMES } from "../poker/bomb-pots.js";
import { deckOf } from "../poker/cards.js";
import { demand } from "./errors.js";
import { HASH_BYTES, label, sha256, sized, text } from "./hashes.js";

/** @import * as api from "dealerd/api" */
/** @import { Phase } from "../poker/declarations.js" */

const MAX_SEAT = 10;
const MAX_TEXT = 128;
const DECK_SIZES = [36, 52];
const PHASE = "(deal:[du]{1,9}|(board|discard|pass):[1-9]|draw(:[1-9])?|trade|redeal)";
const DEALING = new RegExp(`^${PHASE}( ${PHASE}){0,31}$`);

/**
 * Refuses a statement that no hand could have, or that deals one of our games in another way.
 * @param {api.Statement} statement
 */
export function checkStatement(statement) {
  const { tableId, handNumber = "0", gameId = "", deckSize = 0, dealing = "" } = statement;
  const { button = 0, seats = [] } = statement;
  const numbers = seats.map(({ seat = 0 }) => seat);
  const players = seats.map(({ playerId }) => playerId);
  const conditions = [
    [tableId, gameId, ...players].every((id) => id && [...id].length <= MAX_TEXT),
    Number.isSafeInteger(Number(handNumber)) && Number(handNumber) >= 0,
    DECK_SIZES.includes(deckSize) && DEALING.test(dealing),
    numbers.every((seat, index) => seat > (numbers[index - 1] ?? 0) && seat <= MAX_SEAT),
    seats.length >= 2 && new Set(players).size === seats.length,
    button >= 0 && button <= MAX_SEAT,
    seats.every(({ sealedCut }) => !sealedCut || fromBase64(sealedCut).length === HASH_BYTES),
  ];
  demand(conditions.every(Boolean), "the dealer signed a statement that no hand could have");

  if (Object.hasOwn(DEALT_GAMES, gameId)) {
    const { phases, shortDeck = false } = DEALT_GAMES[gameId];
    const usual = phases.map(wordFor).filter(Boolean).join(" ");
    const isUsual = dealing === usual && deckSize === deckOf({ shortDeck }).length;
    demand(isUsual, `that is not how ${gameId} is dealt`);
  }
}

/** @param {api.Statement} statement */
export function hashStatement(statement) {
  const { tableId, handNumber, gameId, deckSize, dealing, button, seats = [] } = statement;
  const statedSeats = seats.flatMap(({ seat, playerId, sealedCut }) => [
    u32(seat),
    text(playerId),
    sized(fromBase64(sealedCut)),
  ]);
  return sha256(
    label("statement"),
    text(tableId),
    u64(handNumber),
    text(gameId),
    u32(deckSize),
    text(dealing),
    u32(button),
    u32(seats.length),
    ...statedSeats,
  );
}

/**
 * Empty for a phase in which no card moves.
 * @param {Phase} phase
 */
function wordFor(phase) {
  switch (phase.kind) {
    case "deal": {
      const { board, down = 0, up = 0 } = phase;
      return board ? `board:${board}` : `deal:${"d".repeat(down)}${"u".repeat(up)}`;
    }
    case "draw":
      return phase.forfeit ? `draw:${phase.forfeit}` : "draw";
    case "discard":
    case "pass":
      return `${phase.kind}:${phase.count}`;
    case "trade":
      return "trade";
    case "bet":
      return phase.jacksToOpen ? "redeal" : "";
    default:
      return "";
  }
}
