// The sign-in page: a name where the room takes guests, and otherwise a token.

import { fill, guarded, h } from "./dom.js";
import { signIn } from "./session.js";

const AS_GUEST = {
  welcome: "Play money, real shuffles. Your browser checks every deal.",
  label: "Your name",
  longest: 64,
  submit: "Play as a guest",
  getToken: fetchGuestToken,
};

const WITH_TOKEN = {
  welcome: "Sign in with a token from the room's operator.",
  label: "Your token",
  longest: 8192,
  submit: "Sign in",
  getToken: (/** @type {string} */ pasted) => pasted.trim(),
};

/** @param {HTMLElement} page */
export async function showSignIn(page) {
  const response = await fetch("room.json");
  /** @type {{guests: boolean}} */
  const room = await response.json();
  const way = room.guests ? AS_GUEST : WITH_TOKEN;
  const input = h("input", { required: true, autocomplete: "off", maxlength: way.longest });
  const submit = guarded(async () => signIn(await way.getToken(input.value)));
  const form = h(
    "form",
    { class: "welcome", onsubmit: submit },
    h("img", { src: "icon.svg", alt: "", width: 64, height: 64 }),
    h("h1", {}, "dealerd"),
    h("p", { class: "muted" }, way.welcome),
    h("label", {}, way.label, input),
    h("button", { class: "primary" }, way.submit),
  );
  fill(page, form);
  input.focus();
}

/** @param {string} name */
async function fetchGuestToken(name) {
  const response = await fetch("guest", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ name }),
  });
  /** @type {{token?: string, message?: string}} */
  const answer = await response.json();
  if (!answer.token) {
    throw new Error(answer.message);
  }
  return answer.token;
}
