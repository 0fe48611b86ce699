// The lobby: the tables and tournaments that are open, and the player's money.

import { big, chipsAt, describeCosts, describeStakes, formatChips } from "./amounts.js";
import { Refused } from "./dealerd/index.js";
import { button, fill, fillKeepingFocus, h, showNotice } from "./dom.js";
import { drawSignOut } from "./sign-in/sign-out.js";
import { statusWord } from "./words.js";

/** @import * as api from "dealerd/api" */
/** @import { Client } from "./dealerd/index.js" */
/** @import { PageContext } from "./session.js" */

/**
 * @typedef {object} Lobby
 * @property {api.TableInfo[]} tables
 * @property {api.TournamentInfo[]} tournaments
 * @property {api.TournamentInfo[]} entered The tournaments that the player is in.
 * @property {string[]} balances
 */

const REFRESH_MS = 3000;
const PAGE_SIZE = 200;
const MOST_LISTED = 1000;

/**
 * Draws the lobby, and keeps it fresh until the player leaves it.
 * @param {HTMLElement} page
 * @param {PageContext} context
 */
export async function showLobby(page, context) {
  const { client, signal } = context;
  const purse = h("span", { class: "purse" });
  const lists = h("div", { class: "lists" });
  const filter = h("input", {
    type: "search",
    placeholder: "Filter by game or name",
    "aria-label": "Filter",
    oninput: draw,
  });
  const bar = h(
    "header",
    { class: "bar" },
    h("h1", {}, "dealerd"),
    h("bdi", { class: "muted" }, client.playerName),
    purse,
    h("a", { class: "button", href: "#limits" }, "Limits"),
    drawSignOut(),
  );
  fill(page, bar, h("div", { class: "lobby" }, filter, lists));

  /** @type {Lobby | null} */
  let lobby = null;

  function draw() {
    if (lobby) {
      fillKeepingFocus(lists, "data-key", drawLists(lobby, filter.value, context));
      fill(purse, lobby.balances.join(" · "));
    }
  }

  while (!signal.aborted) {
    try {
      const fresh = await readLobby(client);
      if (JSON.stringify(fresh) !== JSON.stringify(lobby)) {
        lobby = fresh;
        draw();
      }
    } catch (error) {
      if (!(error instanceof Refused && error.isRetryable)) {
        throw error;
      }
      if (!signal.aborted) {
        showNotice("The room does not answer. Trying again…");
      }
    }
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  }
}

/**
 * @param {Client} client
 * @returns {Promise<Lobby>}
 */
async function readLobby(client) {
  const [tables, tournaments, entered, balances] = await Promise.all([
    readTables(client),
    readTournaments(client, {}),
    readTournaments(client, { mine: true }),
    readBalances(client),
  ]);
  return { tables, tournaments, entered, balances };
}

/** @param {Client} client */
function readTables(client) {
  const pages = client.pages("TableService/ListTables", { pageSize: PAGE_SIZE });
  return collect(pages, (page) => page.tables);
}

/**
 * None if they cannot be listed, since the cash tables work without the tournament service.
 * @param {Client} client
 * @param {api.ListTournamentsRequest} filters
 */
function readTournaments(client, filters) {
  const request = { ...filters, pageSize: PAGE_SIZE };
  const pages = client.pages("TournamentService/ListTournaments", request);
  return collect(pages, (page) => page.tournaments).catch(() => []);
}

/** @param {Client} client */
async function readBalances(client) {
  const [{ balances = [] }, { currencies = [] }] = await Promise.all([
    client.call("WalletService/GetBalance"),
    client.call("WalletService/ListCurrencies"),
  ]);
  return balances.map(({ available, currency }) => {
    const decimals = currencies.find(({ code }) => code === currency)?.decimalPlaces;
    return `${formatChips(available, decimals)} ${currency}`;
  });
}

/**
 * @template Page, Item
 * @param {AsyncIterable<Page>} pages
 * @param {(page: Page) => Item[] | undefined} itemsOf
 */
async function collect(pages, itemsOf) {
  const items = [];
  for await (const page of pages) {
    items.push(...(itemsOf(page) ?? []));
    if (items.length >= MOST_LISTED) {
      break;
    }
  }
  return items;
}

/**
 * @param {Lobby} lobby
 * @param {string} filter
 * @param {PageContext} context
 */
function drawLists(lobby, filter, context) {
  /** @param {api.TableInfo | api.TournamentInfo} info */
  function isWanted({ config = {} }) {
    const text = `${config.name} ${context.gameNames.get(config.gameId)}`;
    return text.toLowerCase().includes(filter.toLowerCase());
  }

  const tables = lobby.tables.filter(isWanted).map((info) => drawTable(info, context));
  const tournaments = lobby.tournaments.filter(isWanted).map((info) => {
    const entered = lobby.entered.some(({ id }) => id === info.id);
    return drawTournament(info, entered, context);
  });
  const noTables = !tables.length && h("p", { class: "muted" }, "No table is open.");
  return [
    h("h2", {}, "Cash tables"),
    h("div", { class: "tiles" }, tables, noTables),
    tournaments.length > 0 && [
      h("h2", {}, "Tournaments"),
      h("div", { class: "tiles" }, tournaments),
    ],
  ];
}

/**
 * @param {api.TableInfo} info
 * @param {PageContext} context
 */
function drawTable(info, { gameNames }) {
  const { id, config = {}, status, seatsTaken = 0, waiting = 0, averagePot } = info;
  const game = gameNames.get(config.gameId);
  const stakes = `${describeStakes(config, info.currencyDecimals)} ${config.currency}`;
  const costs = describeCosts(info);
  const dots = Array.from({ length: config.seats ?? 0 }, (_, index) =>
    h("i", { class: index < seatsTaken && "taken" }),
  );
  return h(
    "a",
    { class: "tile", href: `#table/${id}`, "data-key": id },
    h("h3", {}, h("bdi", {}, config.name)),
    h("p", {}, config.name !== game && `${game} · `, stakes),
    costs !== "" && h("p", { class: "muted" }, costs),
    h(
      "p",
      { class: "muted" },
      h("span", { class: "dots", "aria-hidden": "true" }, dots),
      `${seatsTaken}/${config.seats} seated`,
      waiting > 0 && `, ${waiting} waiting`,
      big(averagePot) > 0 && ` · pot ${formatChips(averagePot, info.currencyDecimals)}`,
      status !== "TABLE_STATUS_OPEN" && ` · ${statusWord(status)}`,
    ),
  );
}

/**
 * @param {api.TournamentInfo} info
 * @param {boolean} entered
 * @param {PageContext} context
 */
function drawTournament(info, entered, { client, gameNames }) {
  const { id, config = {}, playersLeft = 0 } = info;
  const chips = chipsAt(info);
  const price = `${chips(big(config.buyIn) + big(config.fee))} ${config.currency}`;
  const players = `${playersLeft}/${config.maxPlayers} players`;
  const key = { "data-key": `event-${id}` };

  async function register() {
    await client.command("TournamentService/Register", { tournamentId: id });
    location.hash = `tournament/${id}`;
  }

  const linkText = entered ? "Go to your seat" : "Standings";
  return h(
    "div",
    { class: "tile" },
    h("h3", {}, h("bdi", {}, config.name)),
    h("p", {}, `${gameNames.get(config.gameId)} · prizes ${chips(info.prizePool)}`),
    h("p", { class: "muted" }, `${players} · ${describeProgress(info)}`),
    !entered && info.registrationOpen
      ? button(`Register for ${price}`, register, { class: "primary", ...key })
      : h("a", { class: "button", href: `#tournament/${id}`, ...key }, linkText),
  );
}

/** @param {api.TournamentInfo} info */
function describeProgress({ startTime, status, config = {} }) {
  if (startTime) {
    return statusWord(status);
  }
  if (config.startTime) {
    return `starts ${new Date(config.startTime).toLocaleString()}`;
  }
  return "starts when full";
}
