// A tournament's live view, beside its table.

import { big, chips } from "./amounts.js";
import { command } from "./api.js";
import { button, h } from "./dom.js";

const blinds = (level) => `${chips(level.smallBlind ?? big(level.bigBlind) / 2n)}/${chips(level.bigBlind)}`;

function describeClock({ number, level, nextLevel, secondsLeft = 0, handsLeft = 0, onBreak }) {
  const left = level.hands && !onBreak ? `${handsLeft} hands` : `${Math.ceil(secondsLeft / 60)} min`;
  return `${onBreak ? "Break" : `Level ${number}: ${blinds(level)}`} · ${blinds(nextLevel)} in ${left}`;
}

/** Where the player stands, in a sentence. Empty while they play. */
export function describeEntry({ tournament: info, ownEntry: own }) {
  if (info.status === "TOURNAMENT_STATUS_CANCELLED") return "The tournament was called off, and every entry refunded.";
  if (own?.place) {
    const prize = big(own.prize) ? `, and ${chips(own.prize, info.currencyDecimals)} ${info.config.currency}` : "";
    return `You took place ${own.place} of ${info.entries}${prize}.`;
  }
  if (!info.startTime) return `Waiting for the start: ${info.entries ?? 0} of ${info.config.maxPlayers} have registered.`;
  return own ? "" : "You are not in this tournament.";
}

export function drawOffers({ tournament: info, ownEntry: own }) {
  const send = (method) => () => command(`TournamentService/${method}`, { tournamentId: info.id });
  const price = ({ cost, buyIn, fee }) => chips(big(cost ?? buyIn) + big(fee), info.currencyDecimals);
  const primary = { class: "primary" };
  return [
    own?.status === "ENTRY_STATUS_REBUY_OFFERED" && [button(`Rebuy for ${price(info.config.rebuy)}`, send("Rebuy"), primary), button("No rebuy", send("DeclineRebuy"))],
    own?.status === "ENTRY_STATUS_PLAYING" && info.addOnOpen && !own.addedOn && button(`Add-on for ${price(info.config.addOn)}`, send("AddOn"), primary),
    own && info.status === "TOURNAMENT_STATUS_REGISTERING" && button("Unregister", send("Unregister")),
    info.registrationOpen && (!own || (own.place && info.config.reEntries)) && button(`Register for ${price(info.config)}`, send("Register"), primary),
  ];
}

export function drawStandings({ tournament: info, standings = [] }) {
  const money = (amount) => chips(amount, info.currencyDecimals);
  const row = (entry, index) => h("li", {},
    h("span.muted", {}, entry.place ?? index + 1), h("bdi", {}, entry.name),
    entry.place ? h("span.gain", {}, big(entry.prize) > 0 ? money(entry.prize) : "out") : h("span", {}, chips(entry.stack)));
  return [
    h("h2", {}, `${info.playersLeft ?? 0} of ${info.entries ?? 0} left`, info.handForHand && " · hand for hand"),
    info.clock && h("p", {}, describeClock(info.clock)),
    h("p.muted", {}, `Prizes ${(info.prizes ?? []).map(money).join(" / ")}`),
    h("ol.standings", {}, standings.map(row)),
  ];
}
