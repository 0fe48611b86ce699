// Playing by keyboard.

import { button, h, isDialogOpen } from "../dom.js";

/** @import { Attributes, Child } from "../dom.js" */

const TEXT_FIELDS = "input:not([type=range], [type=checkbox])";

/**
 * A button that a key presses too.
 * @param {string} key
 * @param {Child} label
 * @param {() => unknown} work
 * @param {Attributes} attributes
 */
export function keyedButton(key, label, work, attributes = {}) {
  const content = [h("span", {}, label), h("kbd", { "aria-hidden": "true" }, key)];
  return button(content, work, { "aria-keyshortcuts": key, ...attributes });
}

/**
 * Changes the label of a keyed button.
 * @param {HTMLButtonElement} keyed
 * @param {string} label
 */
export function relabel(keyed, label) {
  keyed.children[0].textContent = label;
}

/**
 * Presses the button that a key stands for, unless the player is typing.
 * @param {HTMLElement} controls
 * @param {KeyboardEvent} event
 */
export function pressKey(controls, event) {
  const typing = event.target instanceof Element && event.target.matches(TEXT_FIELDS);
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (typing || isDialogOpen() || modified || event.repeat || !/^\w$/.test(event.key)) {
    return;
  }
  const keyed = controls.querySelector(`[aria-keyshortcuts="${event.key.toUpperCase()}"]`);
  if (keyed instanceof HTMLButtonElement) {
    keyed.click();
  }
}
