// Draws the table: seats around the rail, with the viewer's at the bottom.

import { chipsAt } from "../amounts.js";
import { button, fillKeepingFocus, h } from "../dom.js";
import { statusWord } from "../words.js";
import { drawCard } from "./cards.js";
import { drawClock } from "./clocks.js";
import { railPoints, sideOf } from "./rail.js";

/** @import * as api from "dealerd/api" */
/** @import { SeatState, TableState } from "../dealerd/index.js" */
/** @import { Point } from "./rail.js" */
/** @import { ShownHand } from "./shown-hand.js" */

/**
 * All that the felt is drawn from.
 * @typedef {object} Felt
 * @property {TableState} state
 * @property {ShownHand | null} hand
 * @property {SeatState | null} ownSeat
 * @property {string[]} ownCards
 * @property {number} now By the room's clock, in milliseconds.
 * @property {((seat: number) => unknown) | null} sit Null if the viewer cannot take a seat.
 */

/** @type {Partial<Record<api.SeatStatus, string>>} */
const STATUS_WORDS = {
  SEAT_STATUS_SITTING_OUT: "Sitting out",
  SEAT_STATUS_LEAVING: "Leaving",
  SEAT_STATUS_RESERVED: "Held",
};

/**
 * @param {HTMLElement} stage
 * @param {Felt} felt
 */
export function drawFelt(stage, felt) {
  const count = felt.state.info.config?.seats ?? 0;
  const bottomSeat = felt.ownSeat?.seat ?? 1;
  const points = railPoints(count, stage.clientWidth, stage.clientHeight);
  const places = points.map((point, offset) => {
    const number = ((bottomSeat - 1 + offset) % count) + 1;
    return drawPlace(felt, number, point);
  });
  fillKeepingFocus(stage, "aria-label", [drawCloth(), drawMiddle(felt), places]);
}

export function drawCloth() {
  return h("div", { class: "cloth" });
}

/** @param {Felt} felt */
function drawMiddle({ state, hand }) {
  const chips = chipsAt(state.info);
  const { pot, boards } = hand?.finished?.layout ?? state;
  const pots = (hand?.pots ?? []).map(
    ({ amount }, index) => `${index ? "Side" : "Main"} ${chips(amount)}`,
  );
  const hint = hintFor(state.info, hand);
  return h(
    "div",
    { class: "middle" },
    pot > 0 && h("div", { class: "pot" }, "Pot ", h("b", {}, chips(pot))),
    boards.map((board) => drawBoard(board, hand)),
    pots.length > 1 && h("div", { class: "side-pots" }, pots.join(" · ")),
    hint && h("div", { class: "hint" }, hint),
  );
}

/**
 * @param {string[]} board
 * @param {ShownHand | null} hand
 */
function drawBoard(board, hand) {
  const cards = board.map((name) => drawCard(name, [showdownClass(name, hand)]));
  return h("div", { class: "board" }, cards);
}

/**
 * @param {api.TableInfo} info
 * @param {ShownHand | null} hand
 */
function hintFor({ status }, hand) {
  if (status !== "TABLE_STATUS_OPEN") {
    return `The table is ${statusWord(status)}`;
  }
  return hand ? "" : "Waiting for the next hand";
}

/**
 * A seat, taken or free, and what lies in front of it.
 * @param {Felt} felt
 * @param {number} number
 * @param {Point} point
 */
function drawPlace(felt, number, point) {
  const seat = felt.state.seats.get(number);
  const wager = seat?.wager ?? 0n;
  const hasButton = felt.hand?.start.button === number;
  const front = h(
    "div",
    { class: "front" },
    hasButton && h("span", { class: "dealer", title: "The button" }, "D"),
    wager > 0 && h("span", { class: "wager" }, chipsAt(felt.state.info)(wager)),
  );
  return h(
    "div",
    { class: ["place", sideOf(point)], "--x": point.x.toFixed(3), "--y": point.y.toFixed(3) },
    seat ? drawSeat(felt, seat) : drawFreeSeat(felt, number),
    front,
  );
}

/**
 * @param {Felt} felt
 * @param {number} number
 */
function drawFreeSeat({ sit }, number) {
  if (!sit) {
    return h("div", { class: "free", "aria-hidden": "true" });
  }
  const attributes = { class: "free", "aria-label": `Sit in seat ${number}` };
  return button("Sit here", () => sit(number), attributes);
}

/**
 * @param {Felt} felt
 * @param {SeatState} seat
 */
function drawSeat(felt, seat) {
  const { state, hand } = felt;
  const chips = chipsAt(state.info);
  const player = hand?.players.get(seat.seat);
  const turn = state.turns.find((each) => each.seat === seat.seat);
  const won = player?.won ?? 0n;
  const said = won > 0 ? `+${chips(won)}` : player?.said || idleWord(seat, hand);
  const stack = h(
    "span",
    { class: "stack" },
    seat.inHand && !seat.stack ? "All-in" : chips(seat.stack),
    seat.pendingChips > 0 && ` +${chips(seat.pendingChips)}`,
  );
  const name = h("bdi", { class: "name", title: seat.name }, seat.name);
  const classes = [
    "seat",
    seat === felt.ownSeat && "own",
    turn && "deciding",
    hand && (!player || player.out) && "out",
    won > 0 && "winner",
  ];
  return h(
    "div",
    { class: classes, "data-seat": seat.seat },
    drawSeatCards(felt, seat),
    h("div", { class: "plate" }, name, stack, turn && drawClock(turn, felt.now)),
    said && h("span", { class: "said" }, said),
  );
}

/**
 * @param {Felt} felt
 * @param {SeatState} seat
 */
function drawSeatCards({ hand, ownSeat, ownCards }, seat) {
  const player = hand?.players.get(seat.seat);
  const lying = hand?.finished?.layout?.seatCards.get(seat.seat) ?? seat.cards;
  const seenByAll = player && !player.out ? lying : [];
  const held = player && seat === ownSeat ? (hand?.finished?.cards ?? ownCards) : [];
  const names = held.length ? held : seenByAll;
  const cards = names.map((name) => {
    // In stud, the player's own cards that the others cannot see lie a little lower.
    const secret = seenByAll.some(Boolean) && !seenByAll.includes(name);
    return drawCard(name, [showdownClass(name, hand), secret && "secret"]);
  });
  return h("div", { class: "cards", "--count": cards.length }, cards);
}

/**
 * After a showdown, the cards that won stand out from the rest.
 * @param {string} name
 * @param {ShownHand | null} hand
 */
function showdownClass(name, hand) {
  const winning = hand?.winningCards;
  if (!winning?.size) {
    return null;
  }
  return winning.has(name) ? "plays" : "idle";
}

/**
 * @param {SeatState} seat
 * @param {ShownHand | null} hand
 */
function idleWord(seat, hand) {
  const waiting = hand && !hand.players.has(seat.seat);
  return STATUS_WORDS[seat.status] ?? (waiting ? "Waiting" : "");
}
