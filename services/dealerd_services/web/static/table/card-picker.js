// The controls that choose cards: to draw, discard, pass, turn up or trade.

import { h } from "../dom.js";
import { drawCard } from "./cards.js";
import { keyedButton, relabel } from "./keys.js";

/** @import * as api from "dealerd/api" */
/** @import { Control, Decision } from "./prompt.js" */

/** @type {Partial<Record<api.PromptKind, {verb: string, purpose: string}>>} */
const WORDING = {
  PROMPT_KIND_DRAW: { verb: "Draw", purpose: "to throw away for new ones" },
  PROMPT_KIND_DISCARD: { verb: "Discard", purpose: "to throw away" },
  PROMPT_KIND_PASS: { verb: "Pass", purpose: "to pass to the left" },
  PROMPT_KIND_EXPOSE: { verb: "Turn up", purpose: "to turn face up" },
  PROMPT_KIND_OFFER_TRADE: { verb: "Offer", purpose: "to offer for a trade" },
  PROMPT_KIND_ANSWER_TRADE: { verb: "Trade", purpose: "to give for the cards on offer" },
};
const PLAIN_WORDING = { verb: "Choose", purpose: "of your cards" };

/**
 * @param {Decision} decision
 * @param {api.CardChoice} choice
 * @returns {Control}
 */
export function drawCardPicker({ prompt, act }, choice) {
  const { verb, purpose } = (prompt.kind && WORDING[prompt.kind]) ?? PLAIN_WORDING;
  /** @type {Set<string>} */
  const picked = new Set();
  const send = () => act({ cards: { names: [...picked] } });
  const confirm = keyedButton("D", "", send, { class: "primary" });

  function refresh() {
    const count = picked.size || choice.min;
    confirm.disabled = !isLegal(picked, choice);
    relabel(confirm, count ? `${verb} ${count}` : "Stand pat");
  }

  const picks = (choice.candidates ?? []).map((name, index) => {
    function toggle() {
      if (picked.has(name)) {
        picked.delete(name);
      } else {
        picked.add(name);
      }
      pick.setAttribute("aria-pressed", String(picked.has(name)));
      refresh();
    }

    const attributes = { class: "pick", "aria-pressed": "false" };
    const pick = keyedButton(String(index + 1), drawCard(name), toggle, attributes);
    return pick;
  });
  refresh();

  const instruction = `Pick ${describeCount(choice)} ${purpose}${describeProviso(choice)}`;
  const panel = [h("p", {}, instruction), h("div", { class: "row picks" }, picks)];
  return { panel, buttons: confirm };
}

/**
 * @param {Set<string>} picked
 * @param {api.CardChoice} choice
 */
function isLegal(picked, { min = 0, max = 0, keepOneForMax = [] }) {
  if (picked.size === max && keepOneForMax.length) {
    return keepOneForMax.some((name) => !picked.has(name));
  }
  return min <= picked.size && picked.size <= max;
}

/** @param {api.CardChoice} choice */
function describeCount({ min = 0, max = 0 }) {
  if (min === max) {
    return String(max);
  }
  return min ? `${min} to ${max}` : `up to ${max}`;
}

/** @param {api.CardChoice} choice */
function describeProviso({ max, keepOneForMax = [] }) {
  return keepOneForMax.length ? `; for ${max}, keep ${keepOneForMax.join(" or ")}` : "";
}
