// The table's page. It watches the table, and keeps the felt, the controls and the log in step.

import { describeStakes } from "../amounts.js";
import { Refused, Table } from "../dealerd/index.js";
import { button, fill, h, isDialogOpen, showError } from "../dom.js";
import { drawCloth, drawFelt } from "./felt.js";
import { pressKey } from "./keys.js";
import { drawLogLines } from "./log.js";
import { drawPrompt } from "./prompt.js";
import { drawWinners } from "./result.js";
import { drawSeatButtons, drawStandingChoices, takeSeat } from "./seat-controls.js";
import { ShownHand } from "./shown-hand.js";
import { describeEntry, drawOffers, drawStandings } from "./tournament.js";
import { CaughtBanner, describeVerdict, drawNewKey, drawVerdict } from "./verdict.js";

/** @import * as api from "dealerd/api" */
/** @import { FinishedHand, TableState } from "../dealerd/index.js" */
/** @import { Child } from "../dom.js" */
/** @import { PageContext } from "../session.js" */

const LOG_LINES = 400;
const STANDINGS_SHOWN = 10;
const BADGES = { verified: "✓ Verified", unchecked: "Not verified", caught: "✗ Caught" };
const WITHHELD =
  "This hand began before your sign-in took effect. You cannot see or play it: " +
  "wait for the next.";

/**
 * Shows a table, or follows the player through a tournament, until they leave the page.
 * @param {HTMLElement} page
 * @param {PageContext} context
 * @param {{tableId?: string, tournamentId?: string}} wanted
 */
export async function showTable(page, context, { tableId, tournamentId }) {
  const table = new Table(context.client, { tableId, tournamentId });
  const tablePage = new TablePage(page, context, table);
  await Promise.all([
    tablePage.watchTable(),
    tournamentId && tablePage.watchTournament(tournamentId),
  ]);
}

class TablePage {
  #caught = new CaughtBanner();
  #title = h("div", { class: "title" });
  #reconnecting = h("span", { class: "link", hidden: true }, "Reconnecting…");
  #buttons = h("div", { class: "row" });
  #stage = h("section", { class: "stage", "aria-label": "The table" });
  #controls = h("section", { class: "controls", "aria-label": "Your choices", tabindex: -1 });
  #standings = h("section", { class: "event", hidden: true });
  #result = h("section", { class: "last-hand", "aria-live": "polite", hidden: true });
  /** On a phone the result is below the screen, so the table has its verdict in a word. */
  #badge = h("div", { class: "verdict-badge", "aria-hidden": "true" });
  #log = h("ol");

  #context;
  #table;
  /** @type {ShownHand | null} */
  #hand = null;
  /** @type {api.TournamentView | null} */
  #tournament = null;
  /** Whether the player is on the waiting list. */
  #queued = false;
  /** Whether a hand has been given its verdict since the last news from the table. */
  #interrupted = false;
  /** How far the room's clock is ahead of the browser's. */
  #clockSkewMs = 0;
  /**
   * What each part was last drawn from.
   * @type {Map<HTMLElement, string>}
   */
  #drawnFrom = new Map();

  /**
   * @param {HTMLElement} page
   * @param {PageContext} context
   * @param {Table} table
   */
  constructor(page, context, table) {
    this.#context = context;
    this.#table = table;

    const back = h("a", { class: "button", href: "#" }, "Lobby");
    const bar = h("header", { class: "bar" }, back, this.#title, this.#reconnecting, this.#buttons);
    const log = h("div", { class: "log", tabindex: 0, role: "log", "aria-live": "off" }, this.#log);
    const side = h("aside", {}, this.#standings, this.#result, log);
    const room = h("div", { class: "room" }, bar, this.#stage, this.#badge, this.#controls, side);
    fill(page, this.#caught.element, room);

    const { signal } = context;
    addEventListener("keydown", (event) => pressKey(this.#controls, event), { signal });
    addEventListener("resize", () => this.#draw(), { signal });
  }

  async watchTable() {
    try {
      await this.#watch();
    } catch (error) {
      // Going back to the lobby would hide the verdict on the hand that was cut short.
      const isBanned = error instanceof Refused && error.reason === "BANNED";
      if (!this.#interrupted || isBanned || this.#context.signal.aborted) {
        throw error;
      }
      showError(error);
      this.#reconnecting.textContent = "Disconnected: reload the page";
      this.#reconnecting.hidden = false;
    }
  }

  #watch() {
    return this.#table.watch({
      signal: this.#context.signal,
      onSnapshot: (snapshot) => this.#takeSnapshot(snapshot),
      onUpdate: (update) => this.#takeUpdate(update),
      onHand: (hand) => this.#showResult(hand),
      onChange: () => {
        this.#interrupted = false;
        this.#context.limitsWatch.noteSeat(this.#table.seat);
        this.#draw();
      },
      onConnection: (connected) => {
        this.#reconnecting.hidden = connected;
      },
    });
  }

  /** @param {string} tournamentId */
  async watchTournament(tournamentId) {
    const { client, signal } = this.#context;
    const request = () => ({ tournamentId, maxStandings: STANDINGS_SHOWN });
    const answers = client.stream("TournamentService/WatchTournament", request, { signal });
    for await (const { view = {} } of answers) {
      this.#tournament = view;
      fill(this.#standings, drawStandings(view));
      this.#standings.hidden = false;
      this.#draw();
    }
  }

  /** @param {api.TableSnapshot} snapshot */
  #takeSnapshot({ time = "", waitlist = [], hand = {} }) {
    this.#clockSkewMs = Date.parse(time) - Date.now();
    this.#hand = null;
    for (const update of hand.updates ?? []) {
      this.#takeUpdate(update);
    }
    this.#queued = waitlist.includes(this.#context.client.playerId);
  }

  /** @param {api.TableUpdate} update */
  #takeUpdate(update) {
    const { state, seat } = this.#table;
    for (const event of update.events ?? []) {
      if (event.handStarted) {
        this.#hand = new ShownHand(event.handStarted);
      }
      this.#hand?.note(event);
    }
    if (seat) {
      this.#queued = false;
    }
    if (state) {
      this.#addToLog(drawLogLines(update, state, this.#context.gameNames));
    }
  }

  /** @param {HTMLElement[]} lines */
  #addToLog(lines) {
    this.#log.append(...lines);
    while (this.#log.childElementCount > LOG_LINES) {
      this.#log.children[0].remove();
    }
  }

  /** @param {FinishedHand} finished */
  async #showResult(finished) {
    const { state } = this.#table;
    const heading = `Hand ${finished.summary.number}`;
    const marks = h("div", {}, h("p", { class: "muted" }, "Checking the hand…"));
    const shown = finished.layout && this.#hand;
    this.#interrupted = true;
    if (shown) {
      shown.finished = finished;
    }
    fill(this.#result, h("h2", {}, heading), state && shown && drawWinners(state, shown), marks);
    this.#result.hidden = false;

    const verdict = await finished.verdict;
    const { status, problem, newKey } = verdict;
    const offer = newKey && drawNewKey(newKey, this.#context.client);
    fill(marks, drawVerdict(verdict, this.#table), offer);
    fill(this.#badge, heading, h("b", { class: status }, BADGES[status]));
    if (status === "caught") {
      this.#caught.add(finished.summary.number ?? "0", problem);
    }
    // The next hand replaces the mark, so all but the best goes into the log too.
    if (status !== "verified") {
      this.#addToLog([
        h("li", { class: ["mark", status] }, `${heading}: ${describeVerdict(verdict)}`),
      ]);
    }
  }

  #draw() {
    const { state } = this.#table;
    this.#drawButtons();
    this.#drawControls();
    if (state) {
      this.#drawTitle(state);
      this.#drawFelt(state);
      return;
    }
    const name = this.#tournament?.tournament?.config?.name;
    fill(this.#title, name && h("h1", {}, h("bdi", {}, name)));
    fill(this.#stage, drawCloth());
  }

  /** @param {TableState} state */
  #drawTitle({ info }) {
    const { config = {}, currencyDecimals } = info;
    const game = this.#hand?.start ?? config;
    const name = h("h1", {}, this.#context.gameNames.get(game.gameId));
    const stakes = h("span", { class: "muted" }, describeStakes(game, currencyDecimals));
    fill(this.#title, name, stakes);
    document.title = `${this.#table.prompt ? "Your turn · " : ""}${config.name} · dealerd`;
  }

  /** @param {TableState} state */
  #drawFelt(state) {
    const table = this.#table;
    const { status, tournamentId } = state.info;
    const takesPlayers = status === "TABLE_STATUS_OPEN" || status === "TABLE_STATUS_PAUSED";
    const maySit = takesPlayers && !tournamentId && !table.seat;
    drawFelt(this.#stage, {
      state,
      hand: this.#hand,
      ownSeat: table.seat,
      ownCards: table.cards,
      now: Date.now() + this.#clockSkewMs,
      sit: maySit ? (seat) => takeSeat(table, state.info, seat) : null,
    });
  }

  #drawButtons() {
    const { client } = this.#context;
    const { id, state, seat } = this.#table;
    const { tournament, ownEntry } = this.#tournament ?? {};
    const inputs = [
      [id, state?.seats.size, this.#queued],
      [seat?.status, seat?.heldUntil, !seat?.stack, seat?.newTerms?.sequence],
      [tournament?.status, tournament?.addOnOpen, ownEntry?.status, ownEntry?.addedOn],
    ];
    this.#redraw(this.#buttons, inputs, () => [
      this.#tournament && drawOffers(client, this.#tournament),
      state && seat && drawSeatButtons(client, this.#table, state, seat),
      state && !seat && this.#drawQueueButton(state),
    ]);
  }

  /** @param {TableState} state */
  #drawQueueButton({ info, seats }) {
    if (info.tournamentId || seats.size !== info.config?.seats) {
      return null;
    }
    const queued = this.#queued;
    const method = queued ? "TableService/LeaveWaitlist" : "TableService/JoinWaitlist";
    return button(queued ? "Leave the queue" : "Join the queue", async () => {
      await this.#context.client.command(method, { tableId: info.id });
      this.#queued = !queued;
      this.#draw();
    });
  }

  #drawControls() {
    const table = this.#table;
    const { state, seat, prompt } = table;
    if (!state || !seat || !prompt) {
      delete this.#controls.dataset.prompt;
      this.#drawIdleControls();
      return;
    }
    const act = (/** @type {api.Action} */ action) => table.act(action, prompt);
    const draw = () => drawPrompt({ prompt, state, seat, act });
    const isNew = this.#redraw(this.#controls, [table.id, prompt.id], draw);
    this.#controls.dataset.prompt = prompt.id;
    if (isNew && !isDialogOpen()) {
      this.#controls.focus({ preventScroll: true });
    }
  }

  /** The controls while the player has nothing to decide. */
  #drawIdleControls() {
    const { seat, advanceAction, preferences, handWithheld } = this.#table;
    const watching = seat ? "" : "You are watching.";
    const standing = this.#tournament ? describeEntry(this.#tournament) : watching;
    const news = handWithheld ? WITHHELD : standing;
    const inputs = [news, seat?.inHand, seat?.owesBlinds, advanceAction, preferences];
    this.#redraw(this.#controls, inputs, () => {
      if (news) {
        return h("p", { class: "muted" }, news);
      }
      return seat && drawStandingChoices(this.#context.client, this.#table, seat);
    });
  }

  /**
   * Draws a part anew only if its inputs have changed, so that focus and half-made choices survive.
   * @param {HTMLElement} part
   * @param {unknown[]} inputs
   * @param {() => Child} draw
   * @returns {boolean} Whether it was drawn.
   */
  #redraw(part, inputs, draw) {
    const key = JSON.stringify(inputs);
    if (this.#drawnFrom.get(part) === key) {
      return false;
    }
    this.#drawnFrom.set(part, key);
    fill(part, draw());
    return true;
  }
}
