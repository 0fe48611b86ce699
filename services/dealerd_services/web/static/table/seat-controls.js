// What a player can do about their seat, apart from answering prompts.

import { big, chipsAt, describeCosts, requireChips } from "../amounts.js";
import { ask, button, guarded, h } from "../dom.js";

/** @import * as api from "dealerd/api" */
/** @import { Client, SeatState, Table, TableState } from "../dealerd/index.js" */

/**
 * Asks for a buy-in, and takes the seat.
 * @param {Table} table
 * @param {api.TableInfo} info
 * @param {number} seat
 */
export async function takeSeat(table, info, seat) {
  const buyIn = await askAmount(info, "Take a seat", "Sit down", fullStack(info));
  if (buyIn !== null) {
    await table.sit(buyIn, { seat });
  }
}

/**
 * The buttons at the top of the page, for a player who has a seat.
 * @param {Client} client
 * @param {Table} table
 * @param {TableState} state
 * @param {SeatState} seat
 */
export function drawSeatButtons(client, table, state, seat) {
  if (seat.heldUntil) {
    const take = () => takeSeat(table, state.info, seat.seat);
    return button("Take your seat", take, { class: "primary" });
  }
  if (seat.status === "SEAT_STATUS_LEAVING") {
    return null;
  }
  const tableId = table.id;
  const sitOut = () => client.command("TableService/SitOut", { tableId });
  const leave = () => client.command("TableService/Leave", { tableId, afterHand: true });
  if (seat.status === "SEAT_STATUS_RESERVED") {
    return button("Leave", leave);
  }

  async function addChips() {
    const missing = fullStack(state.info) - (table.seat?.stack ?? 0n);
    const amount = await askAmount(state.info, "Add chips", "Buy", missing > 0 ? missing : 0n);
    if (amount !== null) {
      await client.command("TableService/AddChips", { tableId, amount: String(amount) });
    }
  }

  const broke = !seat.stack && !seat.inHand;
  return [
    seat.status === "SEAT_STATUS_SITTING_OUT"
      ? drawSitIn(table, seat.newTerms)
      : button("Sit out", sitOut),
    !state.info.tournamentId && [
      button("Add chips", addChips, { class: broke && "primary" }),
      button("Leave", leave),
    ],
  ];
}

/**
 * Sitting in agrees to new terms, so they are shown first (rule C8).
 * @param {Table} table
 * @param {api.NewTerms | null} terms
 */
function drawSitIn(table, terms) {
  if (!terms) {
    return button("I'm back", () => table.sitIn(), { class: "primary" });
  }
  const { changes = [], sequence } = terms;

  async function review() {
    const lines = changes.map(({ key, before, after }) => `${key}: from ${before} to ${after}`);
    const items = lines.map((line) => h("li", {}, line));
    if (await ask("New terms", h("ul", {}, items), "Agree")) {
      await table.sitIn({ seenSequence: sequence });
    }
  }

  return button("See the new terms", review, { class: "primary" });
}

/**
 * The choices that a player can make while others decide.
 * @param {Client} client
 * @param {Table} table
 * @param {SeatState} seat
 */
export function drawStandingChoices(client, table, seat) {
  /**
   * @param {string} label
   * @param {"waitForBigBlind" | "straddle" | "alwaysShow"} name
   */
  function preference(label, name) {
    return checkbox(label, table.preferences[name], ({ checked }) => {
      const preferences = { ...table.preferences, [name]: checked };
      return client.command("TableService/SetPreferences", { tableId: table.id, preferences });
    });
  }

  /** @param {HTMLInputElement} box */
  async function chooseInAdvance(box) {
    try {
      await table.actInAdvance(box.checked ? { checkOrFold: true } : {});
    } finally {
      // A choice that is refused, or used before its answer comes, causes no redraw.
      box.checked = Boolean(table.advanceAction.checkOrFold);
    }
  }

  const checkOrFold = checkbox("Check or fold", table.advanceAction.checkOrFold, chooseInAdvance);
  return h(
    "div",
    { class: "row" },
    seat.inHand && checkOrFold,
    seat.owesBlinds && preference("Wait for the big blind", "waitForBigBlind"),
    table.state?.info.config?.options?.straddle && preference("Straddle", "straddle"),
    preference("Always show", "alwaysShow"),
  );
}

/**
 * @param {string} label
 * @param {boolean | undefined} checked
 * @param {(box: HTMLInputElement) => unknown} work
 */
function checkbox(label, checked, work) {
  const input = h("input", { type: "checkbox", checked });
  const change = guarded(() => work(input));
  input.addEventListener("change", change);
  return h("label", { class: "choice" }, input, label);
}

/**
 * Null if the player backs out.
 * @param {api.TableInfo} info
 * @param {string} title
 * @param {string} confirmLabel
 * @param {bigint} suggested
 */
async function askAmount(info, title, confirmLabel, suggested) {
  const { currency, minBuyIn, maxBuyIn } = info.config ?? {};
  const chips = chipsAt(info);
  const range = `${chips(minBuyIn)} ${big(maxBuyIn) ? `to ${chips(maxBuyIn)}` : "or more"}`;
  const input = h("input", {
    name: "amount",
    inputmode: "decimal",
    required: true,
    value: chips(suggested),
  });
  const field = h("label", {}, `${currency}; a stack is ${range}`, input);
  const costs = describeCosts(info);
  const note = costs !== "" && h("p", { class: "muted" }, costs);
  const confirmed = await ask(title, [field, note], confirmLabel);
  return confirmed ? requireChips(input.value, info.currencyDecimals) : null;
}

/**
 * The largest buy-in, or a usual one where there is no largest.
 * @param {api.TableInfo} info
 */
function fullStack({ config = {} }) {
  return big(config.maxBuyIn) || 3n * big(config.minBuyIn);
}
