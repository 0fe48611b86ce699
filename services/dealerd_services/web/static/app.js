// Chooses the page: sign-in, the lobby, or a table.

import { call, session } from "./api.js";
import { fill, guarded, h, notice } from "./dom.js";
import { showLobby } from "./lobby.js";
import { showTable } from "./table.js";

const page = document.getElementById("page");
let leaving = new AbortController();

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [, kind, id] = /^#(table|tournament)\/([a-z0-9_-]+)$/.exec(location.hash) ?? [];
  try {
    if (!session.token) return await showSignIn();
    const { games } = await call("TableService/ListGames");
    const names = new Map(games.map((game) => [game.id, game.name]));
    if (!signal.aborted) await (kind ? showTable(page, { [`${kind}Id`]: id }, names, signal) : showLobby(page, names, signal));
  } catch (error) {
    notice(error.message);
    if (kind && session.token && !signal.aborted) location.hash = "";
  }
}

async function showSignIn() {
  const { guests } = await (await fetch("room.json")).json();
  const input = h("input", { required: true, autocomplete: "off", maxlength: guests ? 64 : 8192 });
  const signIn = guarded(async () => {
    session.token = guests ? await guestToken(input.value) : input.value.trim();
    await route();
  });
  fill(page, h("form.welcome", { onsubmit: signIn },
    h("img", { src: "icon.svg", alt: "", width: 64, height: 64 }),
    h("h1", {}, "dealerd"),
    h("p.muted", {}, guests ? "Play money, real shuffles. Your browser checks every deal." : "Sign in with a token from the room's operator."),
    h("label", {}, guests ? "Your name" : "Your token", input),
    h("button.primary", {}, guests ? "Play as a guest" : "Sign in")));
  input.focus();
}

async function guestToken(name) {
  const headers = { "content-type": "application/json" };
  const answer = await (await fetch("guest", { method: "POST", headers, body: JSON.stringify({ name }) })).json();
  if (!answer.token) throw new Error(answer.message);
  return answer.token;
}

addEventListener("hashchange", route);
addEventListener("signedout", () => {
  if (session.token) {
    session.token = null;
    route();
  }
});
route();
