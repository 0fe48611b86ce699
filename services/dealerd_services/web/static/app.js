// Chooses the page: sign-in, the lobby, or a table.

import { byId, showError } from "./dom.js";
import { showLobby } from "./lobby.js";
import { isSignedIn, openClient, SESSION_CHANGE } from "./session.js";
import { showSignIn } from "./sign-in.js";
import { showTable } from "./table/page.js";

const TABLE_ROUTE = /^#table\/(?<tableId>[a-z0-9_-]+)$/;
const TOURNAMENT_ROUTE = /^#tournament\/(?<tournamentId>[a-z0-9_-]+)$/;

let currentPage = new AbortController();

async function route() {
  currentPage.abort();
  currentPage = new AbortController();
  const { signal } = currentPage;
  const table = (TABLE_ROUTE.exec(location.hash) ?? TOURNAMENT_ROUTE.exec(location.hash))?.groups;
  try {
    await show(table, signal);
  } catch (error) {
    showError(error);
    if (table && isSignedIn() && !signal.aborted) {
      location.hash = "";
    }
  }
}

/**
 * @param {{tableId?: string, tournamentId?: string} | undefined} table
 * @param {AbortSignal} signal
 */
async function show(table, signal) {
  const page = byId("page");
  if (!isSignedIn()) {
    await showSignIn(page);
    return;
  }
  const client = openClient();
  const { games = [] } = await client.call("TableService/ListGames");
  if (signal.aborted) {
    return;
  }
  const gameNames = new Map(games.map((game) => [game.id, game.name]));
  const context = { client, gameNames, signal };
  await (table ? showTable(page, context, table) : showLobby(page, context));
}

addEventListener("hashchange", route);
addEventListener(SESSION_CHANGE, route);
route();
