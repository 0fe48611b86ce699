// What a player can do about their seat, apart from answering prompts.

import { big, chips, parseChips } from "./amounts.js";
import { command } from "./api.js";
import { ask, button, guarded, h } from "./dom.js";

const send = (state, method, request) => command(`TableService/${method}`, { tableId: state.info.id, ...request });

async function askAmount(state, title, confirm, usual) {
  const { config, currencyDecimals: decimals } = state.info;
  const range = `${chips(config.minBuyIn, decimals)} ${big(config.maxBuyIn) ? `to ${chips(config.maxBuyIn, decimals)}` : "or more"}`;
  const input = h("input", { name: "amount", inputmode: "decimal", required: true, value: chips(usual, decimals) });
  const answer = await ask(title, h("label", {}, `${config.currency}; a stack is ${range}`, input), confirm);
  return answer && String(parseChips(answer.amount, decimals));
}

const fullStack = ({ config }) => big(config.maxBuyIn) || 3n * big(config.minBuyIn);

export async function sit(state, cuts, seat) {
  const buyIn = await askAmount(state, "Take a seat", "Sit down", fullStack(state.info));
  if (buyIn) await send(state, "Sit", { buyIn, seat, sealedCut: await cuts.seal() });
}

/** The buttons for the top of the page. */
export function drawSeatButtons(state, cuts, redraw) {
  const { own, info } = state;
  const cash = !info.tournamentId;
  if (!own) return cash && state.seats.size === info.config.seats && drawQueueButton(state, redraw);
  if (own.heldUntil) return button("Take your seat", () => sit(state, cuts, own.seat), { class: "primary" });
  if (own.status === "SEAT_STATUS_LEAVING" || own.status === "SEAT_STATUS_RESERVED") return null;
  const addChips = async () => {
    const room = fullStack(info) - own.stack;
    const amount = await askAmount(state, "Add chips", "Buy", room > 0 ? room : 0n);
    if (amount) await send(state, "AddChips", { amount });
  };
  const away = own.status === "SEAT_STATUS_SITTING_OUT";
  return [
    away ? button("I'm back", () => send(state, "SitIn"), { class: "primary" }) : button("Sit out", () => send(state, "SitOut")),
    cash && button("Add chips", addChips, { class: !own.stack && !state.inHand && "primary" }),
    cash && button("Leave", () => send(state, "Leave", { afterHand: true })),
  ];
}

function drawQueueButton(state, redraw) {
  return button(state.waiting ? "Leave the queue" : "Join the queue", async () => {
    await send(state, state.waiting ? "LeaveWaitlist" : "JoinWaitlist");
    state.waiting = !state.waiting;
    redraw();
  });
}

/** The choices that a player can make while others decide. */
export function drawStandingChoices(state) {
  const choice = (label, checked, work) =>
    h("label.choice", {}, h("input", { type: "checkbox", checked: Boolean(checked), onchange: guarded((event) => work(event.target.checked)) }), label);
  const preference = (label, name) =>
    choice(label, state.preferences[name], (on) => send(state, "SetPreferences", { preferences: { ...state.preferences, [name]: on } }));
  const inAdvance = (on) => send(state, "ActInAdvance", { seenSequence: String(state.sequence), action: on ? { checkOrFold: true } : {} });
  return h(".row", {},
    state.inHand && choice("Check or fold", state.advance.checkOrFold, inAdvance),
    state.own.owesBlinds && preference("Wait for the big blind", "waitForBigBlind"),
    state.info.config.options?.straddle && preference("Straddle", "straddle"),
    preference("Always show", "alwaysShow"));
}
