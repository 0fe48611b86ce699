// The tables and tournaments that are open.

import { big, chips, describeStakes } from "./amounts.js";
import { call, command, isPassing, list, session, sleep } from "./api.js";
import { button, fill, h, notice } from "./dom.js";

const REFRESH_MS = 3000;

export async function showLobby(page, gameNames, signal) {
  const purse = h("span.purse");
  const lists = h(".lists");
  const filter = h("input", { type: "search", placeholder: "Filter by game or name", "aria-label": "Filter", oninput: () => room && draw() });
  const signOut = button("Sign out", () => dispatchEvent(new Event("signedout")));
  fill(page, h("header.bar", {}, h("h1", {}, "dealerd"), h("bdi.muted", {}, session.claims.name ?? session.claims.sub), purse, signOut),
    h(".lobby", {}, filter, lists));
  let room;
  let drawn = "";

  function draw() {
    const wanted = ({ config }) => `${config.name} ${gameNames.get(config.gameId)}`.toLowerCase().includes(filter.value.toLowerCase());
    const focused = document.activeElement?.dataset.key;
    const events = room.tournaments.filter(wanted).map((each) => tournamentTile(each, room.entered.has(each.id), gameNames));
    const tables = room.tables.filter(wanted).map((each) => tableTile(each, gameNames));
    fill(lists, h("h2", {}, "Cash tables"), h(".tiles", {}, tables.length ? tables : h("p.muted", {}, "No table is open.")),
      events.length > 0 && [h("h2", {}, "Tournaments"), h(".tiles", {}, events)]);
    lists.querySelector(`[data-key="${focused}"]`)?.focus();
    fill(purse, room.money.join(" · "));
  }

  while (!signal.aborted) {
    try {
      room = await readRoom();
      const fresh = JSON.stringify([room, [...room.entered]]);
      if (fresh !== drawn) draw();
      drawn = fresh;
    } catch (error) {
      if (!isPassing(error)) throw error;
      if (!signal.aborted) notice("The room does not answer. Trying again…");
    }
    await sleep(REFRESH_MS);
  }
}

async function readRoom() {
  const events = (request) => list("TournamentService/ListTournaments", request, "tournaments").catch(() => []);
  const [tables, tournaments, mine, { balances = [] }, { currencies }] = await Promise.all([
    list("TableService/ListTables", {}, "tables"),
    events({}),
    events({ mine: true }),
    call("WalletService/GetBalance"),
    call("WalletService/ListCurrencies"),
  ]);
  const decimals = (code) => currencies.find((each) => each.code === code).decimalPlaces;
  const money = balances.map((each) => `${chips(each.available, decimals(each.currency))} ${each.currency}`);
  return { tables, tournaments, money, entered: new Set(mine.map((each) => each.id)) };
}

const word = (status) => status.split("_").at(-1).toLowerCase();

function tableTile({ id, config, status, seatsTaken = 0, waiting, averagePot, currencyDecimals }, gameNames) {
  const dots = Array.from({ length: config.seats }, (_, index) => h(index < seatsTaken ? "i.taken" : "i"));
  const game = gameNames.get(config.gameId);
  return h("a.tile", { href: `#table/${id}`, "data-key": id },
    h("h3", {}, h("bdi", {}, config.name)),
    h("p", {}, config.name === game ? "" : `${game} · `, describeStakes(config, currencyDecimals), ` ${config.currency}`),
    h("p.muted", {}, h("span.dots", { "aria-hidden": "true" }, dots), `${seatsTaken}/${config.seats} seated`,
      waiting && `, ${waiting} waiting`,
      big(averagePot) > 0 && ` · pot ${chips(averagePot, currencyDecimals)}`,
      word(status) !== "open" && ` · ${word(status)}`));
}

function tournamentTile(info, entered, gameNames) {
  const { id, config, currencyDecimals: decimals } = info;
  const price = `${chips(big(config.buyIn) + big(config.fee), decimals)} ${config.currency}`;
  const register = async () => {
    await command("TournamentService/Register", { tournamentId: id });
    location.hash = `tournament/${id}`;
  };
  const starts = config.startTime ? `starts ${new Date(config.startTime).toLocaleString()}` : "starts when full";
  return h(".tile", {},
    h("h3", {}, h("bdi", {}, config.name)),
    h("p", {}, `${gameNames.get(config.gameId)} · prizes ${chips(info.prizePool, decimals)}`),
    h("p.muted", {}, `${info.playersLeft ?? 0}/${config.maxPlayers} players · ${info.startTime ? word(info.status) : starts}`),
    !entered && info.registrationOpen
      ? button(`Register for ${price}`, register, { class: "primary", "data-key": `event-${id}` })
      : h("a.button", { href: `#tournament/${id}`, "data-key": `event-${id}` }, entered ? "Go to your seat" : "Standings"));
}
