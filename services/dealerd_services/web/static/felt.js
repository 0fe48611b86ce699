// Draws the table: seats around the rail, with the viewer's at the bottom.

import { big, chips } from "./amounts.js";
import { button, card, fill, h } from "./dom.js";

/** Points at equal distances along a squarish oval, clockwise from the bottom, in -1 to 1. */
function railPoints(count, width, height) {
  const squareness = width > height ? 0.75 : 0.45;
  const bend = (value) => Math.sign(value) * Math.abs(value) ** squareness;
  const path = Array.from({ length: 1441 }, (_, step) => (step * Math.PI) / 720).map((turn) => [bend(-Math.sin(turn)), bend(Math.cos(turn))]);
  // A seat needs more room beside it than above it.
  const step = ([x, y], [lastX, lastY]) => Math.hypot((x - lastX) * width, (y - lastY) * height * 1.15);
  let travelled = 0;
  const distances = path.map((point, index) => (travelled += index && step(point, path[index - 1])));
  return Array.from({ length: count }, (_, seat) => path[distances.findIndex((each) => each >= (seat * travelled) / count)]);
}

export function drawFelt(stage, state, sit) {
  const count = state.info.config.seats;
  const points = railPoints(count, stage.clientWidth, stage.clientHeight);
  const bottom = state.own?.seat ?? 1;
  const best = new Set([...state.seats.values()].flatMap((seat) => seat.winning.flatMap((reading) => reading.bestCards)));
  const mark = (name) => (best.size ? (best.has(name) ? "plays" : "idle") : "");
  const places = points.map(([x, y], offset) => {
    const number = ((bottom - 1 + offset) % count) + 1;
    const seat = state.seats.get(number);
    const side = Math.abs(y) > 0.8 && Math.abs(x) < 0.8 ? (y > 0 ? "south" : "north") : x < 0 ? "west" : "east";
    const free = sit && button("Sit here", () => sit(number), { class: "free", "aria-label": `Sit in seat ${number}` });
    return h(`.place.${side}`, { "--x": x.toFixed(3), "--y": y.toFixed(3) },
      seat ? drawSeat(state, seat, mark) : free || h(".free", { "aria-hidden": "true" }),
      h(".front", {},
        state.hand?.button === number && h("span.dealer", { title: "The button" }, "D"),
        seat?.wager > 0 && h("span.wager", {}, chips(seat.wager, state.info.currencyDecimals))));
  });
  fill(stage, h(".cloth"), drawMiddle(state, mark), places);
}

function drawMiddle(state, mark) {
  const amount = (value) => chips(value, state.info.currencyDecimals);
  const status = state.info.status.split("_").at(-1).toLowerCase();
  const sidePots = state.pots.length > 1 && state.pots.map((pot, index) => `${index ? "Side" : "Main"} ${amount(pot.amount)}`).join(" · ");
  return h(".middle", {},
    state.pot > 0 && h(".pot", {}, "Pot ", h("b", {}, amount(state.pot))),
    state.boards.map((board) => board.length > 0 && h(".board", {}, board.map((name) => card(name, mark(name))))),
    sidePots && h(".side-pots", {}, sidePots),
    status !== "open" ? h(".hint", {}, `The table is ${status}`) : !state.hand && h(".hint", {}, "Waiting for the next hand"));
}

function drawSeat(state, seat, mark) {
  const own = seat.playerId === state.playerId;
  const turn = state.turns.find((each) => each.seat === seat.seat);
  const cards = own && seat.dealtIn && state.holding.length ? state.holding : seat.cards;
  const flags = [own && "own", turn && "deciding", (seat.folded || (state.hand && !seat.dealtIn)) && "out", seat.won > 0 && "winner"];
  const amount = (value) => chips(value, state.info.currencyDecimals);
  const allIn = seat.dealtIn && !seat.folded && !seat.stack && !state.ended;
  const said = seat.won > 0 ? `+${amount(seat.won)}` : seat.said || idleWord(state, seat);
  // In stud, the player's own cards that the others cannot see lie a little lower.
  const secret = (name) => (own && seat.cards.some(Boolean) && !seat.cards.includes(name) ? "secret" : "");
  return h(`.seat.${flags.filter(Boolean).join(".")}`, { "data-seat": seat.seat },
    h(".cards", { "--count": cards.length }, cards.map((name) => card(name, `${mark(name)}.${secret(name)}`))),
    h(".plate", {},
      h("bdi.name", { title: seat.name }, seat.name),
      h("span.stack", {}, allIn ? "All-in" : amount(seat.stack), big(seat.pendingChips) > 0 && ` +${amount(seat.pendingChips)}`),
      turn && clock(turn, state.skew)),
    said && h("span.said", {}, said));
}

function idleWord(state, seat) {
  const word = { SEAT_STATUS_SITTING_OUT: "Sitting out", SEAT_STATUS_LEAVING: "Leaving", SEAT_STATUS_RESERVED: "Held" }[seat.status];
  return word ?? (state.hand && !seat.dealtIn ? "Waiting" : "");
}

const firstSeen = new Map();

/** A bar that runs down by itself, and turns red when the time bank starts. */
function clock(turn, skew) {
  const now = Date.now() + skew;
  if (!firstSeen.has(turn.deadline)) firstSeen.set(turn.deadline, now);
  if (firstSeen.size > 20) firstSeen.delete(firstSeen.keys().next().value);
  const start = firstSeen.get(turn.deadline) ?? now;
  const seconds = (time) => `${(time - start) / 1000}s`;
  return h("span.clock", { "--whole": seconds(Date.parse(turn.deadline)), "--bank": seconds(Date.parse(turn.timeBankStarts)), "--gone": seconds(now) });
}
