// The controls that answer a prompt. They need no poker rules: the prompt lists what is legal.

import { big, chipsAt } from "../amounts.js";
import { h } from "../dom.js";
import { drawCardPicker } from "./card-picker.js";
import { keyedButton } from "./keys.js";
import { drawRaise } from "./raise.js";

/** @import * as api from "dealerd/api" */
/** @import { SeatState, TableState } from "../dealerd/index.js" */
/** @import { Child } from "../dom.js" */

/**
 * What a player has to decide, and the way to answer.
 * @typedef {object} Decision
 * @property {api.Prompt} prompt
 * @property {TableState} state
 * @property {SeatState} seat
 * @property {(action: api.Action) => Promise<void>} act
 */

/**
 * A part of the controls.
 * @typedef {object} Control
 * @property {Child} [panel] Goes above the row of buttons.
 * @property {Child} buttons
 */

/** @param {Decision} decision */
export function drawPrompt(decision) {
  const { prompt, state, act } = decision;
  const chips = chipsAt(state.info);
  const twice = prompt.kind === "PROMPT_KIND_RUN_IT_TWICE";
  const picker = prompt.cards && drawCardPicker(decision, prompt.cards);
  const raise = prompt.raiseTo && drawRaise(decision, prompt.raiseTo);

  /**
   * @param {string} key
   * @param {string} label
   * @param {api.Action} action
   * @param {string} [style]
   */
  function answer(key, label, action, style) {
    return keyedButton(key, label, () => act(action), { class: style });
  }

  if (prompt.kind === "PROMPT_KIND_SHOW") {
    return h("div", { class: "row actions" }, [
      answer("M", "Muck", { muck: true }, "fold"),
      answer("C", "Show unless beaten", { decline: true }),
      answer("Y", "Show", { accept: true }, "primary"),
    ]);
  }

  const buttons = [
    prompt.canFold && answer("F", "Fold", { fold: true }, "fold"),
    prompt.canDecline && answer("N", twice ? "Run it once" : "No trade", { decline: true }),
    prompt.canCheck && answer("C", "Check", { check: true }),
    big(prompt.call) > 0 && answer("C", `Call ${chips(prompt.call)}`, { call: true }),
    big(prompt.bringIn) > 0 && answer("C", `Bring in ${chips(prompt.bringIn)}`, { bringIn: true }),
    prompt.canAccept && answer("Y", "Run it twice", { accept: true }, "primary"),
    picker?.buttons,
    raise?.buttons,
  ];
  return [
    twice && h("p", {}, "Deal the rest of the board twice?"),
    picker?.panel,
    raise?.panel,
    h("div", { class: "row actions" }, buttons),
  ];
}
