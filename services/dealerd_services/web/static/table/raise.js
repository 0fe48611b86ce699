// The controls that size a bet or raise.

import { big, chipsAt, parseChips, requireChips } from "../amounts.js";
import { button, h } from "../dom.js";
import { keyedButton, relabel } from "./keys.js";

/** @import * as api from "dealerd/api" */
/** @import { Control, Decision } from "./prompt.js" */

const POT_SHARES = [
  { label: "½", quarters: 2n },
  { label: "¾", quarters: 3n },
  { label: "Pot", quarters: 4n },
];
const SLIDER_STEPS = 200;
// Fixed-limit offers at most two sizes.
const FIXED_SIZE_KEYS = ["R", "T"];

/**
 * @param {Decision} decision
 * @param {api.RaiseRange} range
 * @returns {Control}
 */
export function drawRaise(decision, range) {
  const fixedSizes = range.only ?? (range.min === range.max ? [range.min] : []);
  if (!fixedSizes.length) {
    return drawFreeRaise(decision, big(range.min), big(range.max));
  }
  const buttons = fixedSizes.map((total, index) => {
    const label = describeRaise(decision, big(total));
    const raise = () => decision.act({ raiseTo: total });
    return keyedButton(FIXED_SIZE_KEYS[index], label, raise, { class: "primary" });
  });
  return { buttons };
}

/**
 * A slider, a field and shares of the pot, which are kept in step.
 * @param {Decision} decision
 * @param {bigint} least
 * @param {bigint} most
 * @returns {Control}
 */
function drawFreeRaise(decision, least, most) {
  const { prompt, state, seat, act } = decision;
  const chips = chipsAt(state.info);
  const decimals = state.info.currencyDecimals;
  const field = h("input", {
    class: "total",
    inputmode: "decimal",
    "aria-label": "Total to raise to",
    value: chips(least),
  });
  const slider = h("input", {
    type: "range",
    min: 0,
    max: SLIDER_STEPS,
    value: 0,
    "aria-label": "Raise size",
  });
  const raise = () => act({ raiseTo: String(requireChips(field.value, decimals)) });
  const confirm = keyedButton("R", describeRaise(decision, least), raise, { class: "primary" });

  /**
   * @param {bigint} wanted
   * @param {HTMLInputElement} [source] The input that the player is using, which is left alone.
   */
  function choose(wanted, source) {
    const total = clamp(wanted, least, most);
    if (source !== field) {
      field.value = chips(total);
    }
    if (source !== slider) {
      slider.valueAsNumber = SLIDER_STEPS * Math.sqrt(Number(total - least) / Number(most - least));
    }
    slider.setAttribute("aria-valuetext", chips(total));
    relabel(confirm, describeRaise(decision, source === field ? wanted : total));
  }

  // The slider is quadratic, so that small bets are easy to pick.
  slider.addEventListener("input", () => {
    const above = ((most - least) * BigInt(slider.value) ** 2n) / BigInt(SLIDER_STEPS ** 2);
    choose(least + above, slider);
  });
  field.addEventListener("input", () => {
    const typed = parseChips(field.value, decimals);
    if (typed !== null) {
      choose(typed, field);
    }
  });
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter") {
      confirm.click();
    }
  });

  const called = seat.wager + big(prompt.call);
  const potAfterCall = state.pot + big(prompt.call);
  const shares = POT_SHARES.map(({ label, quarters }) =>
    button(label, () => choose(called + (potAfterCall * quarters) / 4n)),
  );
  const max = button("Max", () => choose(most));
  return { panel: h("div", { class: "row sizes" }, shares, max, slider, field), buttons: confirm };
}

/**
 * @param {Decision} decision
 * @param {bigint} total
 */
function describeRaise({ prompt, state, seat }, total) {
  const amount = chipsAt(state.info)(total);
  if (total === seat.stack + seat.wager) {
    return `All-in ${amount}`;
  }
  return prompt.raiseTo?.opens ? `Bet ${amount}` : `Raise to ${amount}`;
}

/**
 * @param {bigint} value
 * @param {bigint} least
 * @param {bigint} most
 */
function clamp(value, least, most) {
  if (value < least) {
    return least;
  }
  if (value > most) {
    return most;
  }
  return value;
}
