// The player's controls, drawn from the prompt alone.

import { big, chips, clamp, parseChips } from "./amounts.js";
import { button, card, h } from "./dom.js";

const FRACTIONS = [["½", 1n, 2n], ["¾", 3n, 4n], ["Pot", 1n, 1n]];
const SLIDER_STEPS = 200;
const VERBS = {
  PROMPT_KIND_DRAW: ["Draw", "to throw away for new ones"],
  PROMPT_KIND_DISCARD: ["Discard", "to throw away"],
  PROMPT_KIND_PASS: ["Pass", "to pass to the left"],
  PROMPT_KIND_EXPOSE: ["Turn up", "to turn face up"],
  PROMPT_KIND_OFFER_TRADE: ["Offer", "to offer for a trade"],
  PROMPT_KIND_ANSWER_TRADE: ["Trade", "to give for the cards on offer"],
};

/** A button that a key presses too. */
const keyed = (key, label, work, attributes = {}) =>
  button([h("span", {}, label), h("kbd", { "aria-hidden": "true" }, key)], work, { "aria-keyshortcuts": key, ...attributes });

export function drawPrompt(state, act) {
  const prompt = state.prompt;
  const amount = (value) => chips(value, state.info.currencyDecimals);
  const twice = prompt.kind === "PROMPT_KIND_RUN_IT_TWICE";
  const picker = prompt.cards && drawPicker(prompt, act);
  const raiser = prompt.raiseTo && drawRaiser(state, act);
  return [
    twice && h("p", {}, "Deal the rest of the board twice?"),
    picker?.panel,
    raiser?.panel,
    h(".row.actions", {},
      prompt.canFold && keyed("F", "Fold", () => act({ fold: true }), { class: "fold" }),
      prompt.canDecline && keyed("N", twice ? "Run it once" : "No trade", () => act({ decline: true })),
      prompt.canCheck && keyed("C", "Check", () => act({ check: true })),
      big(prompt.call) > 0 && keyed("C", `Call ${amount(prompt.call)}`, () => act({ call: true })),
      big(prompt.bringIn) > 0 && keyed("C", `Bring in ${amount(prompt.bringIn)}`, () => act({ bringIn: true })),
      prompt.canAccept && keyed("Y", "Run it twice", () => act({ accept: true }), { class: "primary" }),
      picker?.buttons,
      raiser?.buttons),
  ];
}

function drawRaiser(state, act) {
  const { raiseTo, call } = state.prompt;
  const decimals = state.info.currencyDecimals;
  const [least, most] = [big(raiseTo.min), big(raiseTo.max)];
  const allIn = state.own.stack + state.own.wager;
  const label = (total) => `${total === allIn ? "All-in" : raiseTo.opens ? "Bet" : "Raise to"} ${chips(total, decimals)}`;
  const only = (raiseTo.only ?? (least === most ? [least] : [])).map(big);
  if (only.length) {
    const fixed = (total, index) => keyed("RT"[index], label(total), () => act({ raiseTo: String(total) }), { class: "primary" });
    return { buttons: only.map(fixed) };
  }
  const raise = keyed("R", label(least), () => act({ raiseTo: String(parseChips(typed.value, decimals)) }), { class: "primary" });
  const typed = h("input.total", { inputmode: "decimal", "aria-label": "Total to raise to", value: chips(least, decimals) });
  const slider = h("input", { type: "range", min: 0, max: SLIDER_STEPS, value: 0, "aria-label": "Raise size" });
  const choose = (wanted, source) => {
    const total = clamp(wanted, least, most);
    if (source !== typed) typed.value = chips(total, decimals);
    // The slider is quadratic, so that small bets are easy to pick.
    if (source !== slider) slider.value = SLIDER_STEPS * Math.sqrt(Number(total - least) / Number(most - least));
    slider.setAttribute("aria-valuetext", chips(total, decimals));
    raise.firstChild.textContent = label(source === typed ? wanted : total);
  };
  slider.addEventListener("input", () => choose(least + ((most - least) * big(slider.value) ** 2n) / big(SLIDER_STEPS ** 2), slider));
  typed.addEventListener("input", () => {
    try {
      choose(parseChips(typed.value, decimals), typed);
    } catch {
      // Half-typed. Pressing the button says what is wrong.
    }
  });
  typed.addEventListener("keydown", (event) => event.key === "Enter" && raise.click());
  const high = state.own.wager + big(call);
  const shares = FRACTIONS.map(([name, over, under]) => button(name, () => choose(high + ((state.pot + big(call)) * over) / under)));
  return { panel: h(".row.sizes", {}, shares, button("Max", () => choose(most)), slider, typed), buttons: raise };
}

function drawPicker(prompt, act) {
  const { candidates, min = 0, max = 0, keepOneForMax = [] } = prompt.cards;
  const [verb, purpose] = VERBS[prompt.kind];
  const picked = new Set();
  const confirm = keyed("D", "", () => act({ cards: { names: [...picked] } }), { class: "primary" });
  const refresh = () => {
    const keeps = picked.size < max || !keepOneForMax.length || keepOneForMax.some((name) => !picked.has(name));
    confirm.disabled = picked.size < min || picked.size > max || !keeps;
    confirm.firstChild.textContent = picked.size || min ? `${verb} ${picked.size || min}` : "Stand pat";
  };
  const choices = candidates.map((name, index) => {
    const toggle = () => {
      if (!picked.delete(name)) picked.add(name);
      choice.setAttribute("aria-pressed", picked.has(name));
      refresh();
    };
    const choice = keyed(String(index + 1), card(name), toggle, { class: "pick", "aria-pressed": "false" });
    return choice;
  });
  refresh();
  const count = min === max ? max : `${min ? `${min} to` : "up to"} ${max}`;
  const proviso = keepOneForMax.length ? `; for ${max}, keep ${keepOneForMax.join(" or ")}` : "";
  return { panel: [h("p", {}, `Pick ${count} ${purpose}${proviso}`), h(".row.picks", {}, choices)], buttons: confirm };
}

/** Presses the control that a key stands for. */
export function pressKey(controls, event) {
  const typing = event.target.matches("input:not([type=range], [type=checkbox])") || document.querySelector("dialog");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey || !/^\w$/.test(event.key)) return;
  controls.querySelector(`[aria-keyshortcuts="${event.key.toUpperCase()}"]`)?.click();
}
