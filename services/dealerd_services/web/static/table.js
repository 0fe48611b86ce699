// The table's page: follows its updates, and keeps the felt, the controls and the log in step.

import { big, describeStakes } from "./amounts.js";
import { call, command, follow, session } from "./api.js";
import { BadDeal, canVerify } from "./commitments.js";
import { drawPrompt, pressKey } from "./controls.js";
import { Cuts } from "./cuts.js";
import { fill, h } from "./dom.js";
import { drawFelt } from "./felt.js";
import { drawWinners, tell } from "./log.js";
import { drawSeatButtons, drawStandingChoices, sit } from "./seat.js";
import { describeEntry, drawOffers, drawStandings } from "./standings.js";
import { TableState } from "./state.js";
import { verifyHand } from "./verifier.js";

const LOG_LINES = 400;

/** `wanted` has a tableId, or a tournamentId to follow the player from table to table. */
export async function showTable(page, wanted, gameNames, signal) {
  const view = new TablePage(page, gameNames, signal);
  const request = () => (wanted.tableId ? { ...wanted, afterSequence: String(view.state?.sequence ?? 0) } : wanted);
  const receive = ({ messages = [] }) => view.receive(messages);
  await Promise.all([
    follow("TableService/Watch", request, receive, signal, (up) => (view.parts.link.hidden = up)),
    wanted.tournamentId && follow("TournamentService/WatchTournament", () => ({ ...wanted, maxStandings: 10 }), (answer) => view.showEvent(answer.view), signal),
  ]);
}

class TablePage {
  constructor(page, gameNames, signal) {
    Object.assign(this, { gameNames, playerId: session.claims.sub, drawn: {} });
    const parts = (this.parts = {
      title: h(".title"),
      link: h("span.link", { hidden: true }, "Reconnecting…"),
      buttons: h(".row"),
      stage: h("section.stage", { "aria-label": "The table" }),
      controls: h("section.controls", { "aria-label": "Your choices", tabindex: -1 }),
      event: h("section.event", { hidden: true }),
      result: h("section.last-hand", { "aria-live": "polite", hidden: true }),
      log: h("ol"),
    });
    fill(page, h(".room", {},
      h("header.bar", {}, h("a.button", { href: "#" }, "Lobby"), parts.title, parts.link, parts.buttons),
      parts.stage, parts.controls, h("aside", {}, parts.event, parts.result, h(".log", { tabindex: 0, role: "log", "aria-live": "off" }, parts.log))));
    addEventListener("keydown", (event) => pressKey(parts.controls, event), { signal });
    addEventListener("resize", () => this.draw(), { signal });
  }

  receive(messages) {
    for (const { snapshot, update } of messages) {
      if (snapshot) this.restart(snapshot);
      else if (update && big(update.sequence) > this.state.sequence) this.advance(update);
    }
    if (messages.some((message) => !message.heartbeat)) this.draw();
  }

  restart(snapshot) {
    this.state = new TableState(snapshot, this.playerId);
    this.cuts = new Cuts(snapshot.table.id, this.playerId);
    for (const update of snapshot.hand?.updates ?? []) this.note(update);
    if (this.state.own?.dealtIn) this.cuts.enter(snapshot.hand.start, Boolean(snapshot.hand.cutting)).catch(() => {});
    else if (this.state.own) this.cuts.putOnFile().catch(() => {});
  }

  advance(update) {
    this.state.apply(update);
    this.note(update);
    for (const { handStarted, handEnded } of update.events ?? []) {
      // A cut that does not get through shows when the hand is checked.
      if (handStarted) this.cuts.enter(handStarted, true).catch(() => {});
      if (handEnded) this.conclude(handEnded.summary);
    }
  }

  note(update) {
    const { log } = this.parts;
    log.append(...tell(update, this.state, this.gameNames));
    while (log.childElementCount > LOG_LINES) log.firstChild.remove();
  }

  async conclude({ number }) {
    const { result, log } = this.parts;
    const { updates } = this.state;
    const promise = this.cuts.promiseOf(number);
    const mark = h("p.mark", {}, "Checking the deal…");
    fill(result, h("h2", {}, `Hand ${number}`), drawWinners(this.state), mark);
    result.hidden = false;
    const [verdict, text] = await this.check(updates, promise);
    mark.classList.add(verdict);
    mark.textContent = text;
    if (verdict === "failed") log.append(h("li.mark.failed", {}, `Hand ${number}: ${text}`));
  }

  async check(updates, promise) {
    if (!canVerify()) return ["unchecked", "Deals can be checked only over HTTPS."];
    const started = updates[0]?.events.find((event) => event.handStarted)?.handStarted;
    try {
      if (!this.keys?.includes(started.commitment?.publicKey)) this.keys = (await call("HandService/ListDealerKeys")).keys.map((each) => each.publicKey);
    } catch (error) {
      return ["unchecked", `The deal could not be checked: ${error.message}`];
    }
    try {
      const count = await verifyHand(updates, this.playerId, this.keys, promise);
      // A room that drops our seal could stack the deck, and looks just like a slow connection.
      const uncut = !promise && started.players.some((each) => each.playerId === this.playerId);
      if (uncut) return ["unchecked", `Not verified: ${count} cards check out, but your cut was not used.`];
      return ["verified", `✓ Deal verified: ${count} cards${promise ? ", your cut" : ""}`];
    } catch (error) {
      if (error instanceof BadDeal || error instanceof TypeError) return ["failed", `✗ Deal not verified: ${error.message}`];
      return ["unchecked", `The deal could not be checked: ${error.message}`];
    }
  }

  showEvent(view) {
    this.event = view;
    fill(this.parts.event, drawStandings(view));
    this.parts.event.hidden = false;
    this.draw();
  }

  /** Redraws a part only when `key` changes, so that focus and half-made choices survive. */
  update(name, key, draw) {
    const text = JSON.stringify(key);
    if (this.drawn[name] === text) return false;
    this.drawn[name] = text;
    fill(this.parts[name], draw());
    return true;
  }

  draw() {
    const { state, event, parts } = this;
    const own = state?.own;
    const entry = event?.ownEntry;
    this.update("buttons", [own?.status, own?.heldUntil, !own?.stack, state?.seats.size, state?.waiting, state?.info.id, entry?.status, entry?.addedOn, event?.tournament.addOnOpen, event?.tournament.status],
      () => [event && drawOffers(event), state && drawSeatButtons(state, this.cuts, () => this.draw())]);
    this.drawControls();
    if (!state) {
      if (event) fill(parts.title, h("h1", {}, h("bdi", {}, event.tournament.config.name)));
      return fill(parts.stage, h(".cloth"));
    }
    const { config, currencyDecimals, tournamentId, status } = state.info;
    const game = state.hand ?? config;
    fill(parts.title, h("h1", {}, this.gameNames.get(game.gameId)), h("span.muted", {}, describeStakes(game, currencyDecimals)));
    const maySit = !own && !tournamentId && ["TABLE_STATUS_OPEN", "TABLE_STATUS_PAUSED"].includes(status);
    const focused = parts.stage.contains(document.activeElement) && document.activeElement.ariaLabel;
    drawFelt(parts.stage, state, maySit && ((seat) => sit(state, this.cuts, seat)));
    if (focused) parts.stage.querySelector(`[aria-label="${focused}"]`)?.focus();
    document.title = `${state.prompt ? "Your turn · " : ""}${config.name} · dealerd`;
  }

  drawControls() {
    const { state } = this;
    const { controls } = this.parts;
    const prompt = state?.prompt;
    if (prompt) {
      const act = (action) => command("TableService/Act", { tableId: state.info.id, promptId: prompt.id, action });
      const fresh = this.update("controls", [state.info.id, prompt.id], () => drawPrompt(state, act));
      controls.dataset.prompt = prompt.id;
      if (fresh && !document.querySelector("dialog")) controls.focus({ preventScroll: true });
      return;
    }
    delete controls.dataset.prompt;
    const news = this.event ? describeEntry(this.event) : state?.own ? "" : "You are watching.";
    const key = [news, state?.inHand, state?.advance, state?.preferences, state?.own?.owesBlinds, Boolean(state?.own)];
    this.update("controls", key, () => (news ? h("p.muted", {}, news) : state?.own && drawStandingChoices(state)));
  }
}
