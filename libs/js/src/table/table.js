// A table as one player or spectator has it: what they see, and what they can do.

import { DealChecker } from "../fairness/verdict.js";
import { Cuts } from "./cuts.js";
import { applyEvent, TableState } from "./state.js";

/** @import * as api from "dealerd/api" */
/** @import { Client, StreamOptions } from "../client.js" */
/** @import { Verdict } from "../fairness/verdict.js" */
/** @import { CutStorage } from "./cuts.js" */

/**
 * Give `tableId`, or `tournamentId` to follow the player from table to table.
 * @typedef {object} TableOptions
 * @property {string} [tableId]
 * @property {string} [tournamentId]
 * @property {CutStorage} [storage] Keeps the player's secret cuts through a reload.
 */

/**
 * @typedef {object} Listeners
 * @property {(snapshot: api.TableSnapshot) => unknown} [onSnapshot] `state` has been replaced.
 * @property {(update: api.TableUpdate) => unknown} [onUpdate] `state` includes this update.
 * @property {(prompt: api.Prompt) => unknown} [onPrompt] The player has something new to decide.
 * @property {(hand: FinishedHand) => unknown} [onHand] A hand has ended.
 * @property {() => unknown} [onChange] Called once after any batch of those: a time to draw.
 */

/** @typedef {StreamOptions & Listeners} WatchOptions */

/**
 * What lay on the table when a hand ended.
 * @typedef {object} Layout
 * @property {string[][]} boards
 * @property {bigint} pot
 * @property {Map<number, string[]>} seatCards Each seat's cards, as everybody saw them.
 */

/**
 * @typedef {object} FinishedHand
 * @property {api.HandSummary} summary
 * @property {api.TableUpdate[]} updates From its start to its end.
 * @property {Layout} layout
 * @property {string[]} cards The player's own.
 * @property {Promise<Verdict>} verdict The check of its deal. This is never rejected.
 */

/** A table that is watched. It cuts for its player, and checks each deal. */
export class Table {
  /**
   * What everybody can see. Null until the first snapshot.
   * @type {TableState | null}
   */
  state = null;
  /**
   * The cards that the player holds, oldest first.
   * @type {string[]}
   */
  cards = [];
  /** @type {api.Preferences} */
  preferences = {};
  /**
   * The action chosen in advance. Empty once it is used or dropped.
   * @type {api.AdvanceAction}
   */
  advanceAction = {};
  /**
   * The hand in play so far.
   * @type {api.TableUpdate[]}
   */
  handUpdates = [];

  #client;
  #playerId;
  #options;
  #checker;
  /** @type {Listeners} */
  #listeners = {};
  /**
   * Ends the watch that is under way, with an error.
   * @type {AbortController | null}
   */
  #failure = null;
  /** @type {Promise<unknown>} */
  #lastChoice = Promise.resolve();
  /** @type {Cuts | null} */
  #lastCuts = null;
  /** @type {api.Prompt | null} */
  #lastPrompt = null;
  #announcedPrompt = "";
  /**
   * A choice in advance that gets no update, and the update after which it holds.
   * @type {{tableId: string, sequence: bigint, action: api.AdvanceAction} | null}
   */
  #quietChoice = null;

  /**
   * @param {Client} client
   * @param {TableOptions} options
   */
  constructor(client, options) {
    if (Boolean(options.tableId) === Boolean(options.tournamentId)) {
      throw new TypeError("a Table needs either a tableId or a tournamentId");
    }
    this.#client = client;
    this.#playerId = client.playerId;
    this.#options = options;
    this.#checker = new DealChecker(client);
  }

  /** Empty until a tournament has seated the player. */
  get id() {
    return this.state?.info.id ?? this.#options.tableId ?? "";
  }

  /** The player's own seat. Null for a spectator. */
  get seat() {
    return this.state?.seatOf(this.#playerId) ?? null;
  }

  /** What the player has to decide now, if anything. */
  get prompt() {
    const prompt = this.#lastPrompt;
    const open = this.state?.turns.some((turn) => turn.promptId === prompt?.id);
    return open ? prompt : null;
  }

  /**
   * Keeps the table up to date through any outage, until `signal` aborts or the room ends the
   * stream. It is rejected by a refusal that lasts, or by a listener that throws or rejects.
   * A listener is not waited for.
   * @param {WatchOptions} [options]
   */
  async watch(options = {}) {
    this.#listeners = options;
    const failure = new AbortController();
    const signal = AbortSignal.any([failure.signal, options.signal ?? failure.signal]);
    this.#failure = failure;
    try {
      await this.#follow({ ...options, signal });
    } finally {
      this.#failure = null;
    }
    failure.signal.throwIfAborted();
  }

  /** @param {WatchOptions} options */
  async #follow(options) {
    const answers = this.#client.stream("TableService/Watch", () => this.#watchRequest(), options);
    for await (const { messages = [] } of answers) {
      for (const { snapshot, update } of messages) {
        if (snapshot) {
          this.#takeSnapshot(snapshot);
        } else if (update) {
          this.#takeUpdate(update);
        }
      }
      if (messages.some((message) => !message.heartbeat)) {
        this.#announcePrompt();
        this.#failOnRejection(this.#listeners.onChange?.());
      }
    }
  }

  /**
   * Takes a seat, with a cut sealed for the first hand.
   * @param {bigint | number | string} buyIn
   * @param {{seat?: number, preferences?: api.Preferences}} [options]
   * @returns {Promise<api.SitResponse>}
   */
  async sit(buyIn, { seat, preferences } = {}) {
    return this.#client.command("TableService/Sit", {
      tableId: this.id,
      buyIn: String(buyIn),
      seat,
      preferences,
      sealedCut: await this.#cuts().seal(),
    });
  }

  /**
   * Answers a prompt. Name it if deciding takes time, so that a late answer is refused rather
   * than applied to a later turn.
   * @param {api.Action} action
   * @param {api.Prompt | null} [prompt] By default the one that is open.
   */
  async act(action, prompt = this.prompt) {
    if (!prompt) {
      throw new Error("it is not this player's turn");
    }
    const request = { tableId: this.id, promptId: prompt.id, action };
    await this.#client.command("TableService/Act", request);
  }

  /**
   * Chooses the next betting action before the turn comes. An empty one withdraws it.
   * @param {api.AdvanceAction} action
   */
  async actInAdvance(action) {
    const tableId = this.id;
    const seenSequence = String(this.state?.sequence ?? 0);
    const request = { tableId, seenSequence, action, quiet: true };
    // One at a time, since two quiet answers cannot say which choice was the later.
    const send = () => this.#client.command("TableService/ActInAdvance", request);
    const answering = this.#lastChoice.then(send, send);
    this.#lastChoice = answering;
    const answer = await answering;
    if (answer.quiet) {
      this.#quietChoice = { tableId, sequence: BigInt(answer.sequence ?? 0), action };
      this.#takeQuietChoice();
      this.#failOnRejection(this.#listeners.onChange?.());
    }
  }

  /** @param {unknown} result A listener's. If it is a promise, its rejection ends the watch. */
  #failOnRejection(result) {
    Promise.resolve(result).catch((error) => {
      if (!this.#failure) {
        throw error;
      }
      this.#failure.abort(error);
    });
  }

  /** @returns {api.WatchRequest} */
  #watchRequest() {
    const { tableId, tournamentId } = this.#options;
    if (tournamentId) {
      return { tournamentId };
    }
    return { tableId, afterSequence: String(this.state?.sequence ?? 0) };
  }

  /** @param {api.TableSnapshot} snapshot */
  #takeSnapshot(snapshot) {
    const { start, cutting = false, updates = [] } = snapshot.hand ?? {};
    this.state = new TableState(snapshot);
    this.handUpdates = [...updates];
    this.cards = [];
    this.preferences = {};
    this.advanceAction = {};
    this.#lastPrompt = null;
    this.#takePrivate(snapshot.private);
    if (start?.players?.some((player) => player.playerId === this.#playerId)) {
      this.#cuts().enter(start, cutting).catch(ignoreFailedCut);
    } else if (this.seat) {
      this.#cuts().ensureSealed().catch(ignoreFailedCut);
    }
    this.#failOnRejection(this.#listeners.onSnapshot?.(snapshot));
  }

  /** @param {api.TableUpdate} update */
  #takeUpdate(update) {
    const { state } = this;
    const { events = [], turns } = update;
    const sequence = BigInt(update.sequence ?? 0);
    if (!state || sequence <= state.sequence) {
      return;
    }
    state.sequence = sequence;
    if (state.hand || events.some((event) => event.handStarted)) {
      this.handUpdates.push(update);
    }
    if (turns) {
      state.turns = turns.turns ?? [];
    }
    this.#takePrivate(update.private);
    this.#takeQuietChoice();

    let finished = null;
    for (const event of events) {
      if (event.handStarted) {
        this.#cuts().enter(event.handStarted, true).catch(ignoreFailedCut);
      }
      if (event.handEnded) {
        finished = this.#finishHand(state, event.handEnded);
      }
      applyEvent(state, event);
    }
    this.#failOnRejection(this.#listeners.onUpdate?.(update));
    if (finished) {
      this.#failOnRejection(this.#listeners.onHand?.(finished));
    }
  }

  /** @param {api.PrivateUpdate[]} parts */
  #takePrivate(parts = []) {
    for (const { holding, preferences, advanceAction, prompt } of parts) {
      if (holding) {
        this.cards = holding.names ?? [];
      }
      this.preferences = preferences ?? this.preferences;
      this.advanceAction = advanceAction ?? this.advanceAction;
      this.#lastPrompt = prompt ?? this.#lastPrompt;
    }
  }

  /** Only at its own place in the stream: any later update shows what has become of it. */
  #takeQuietChoice() {
    const choice = this.#quietChoice;
    if (choice?.tableId === this.id && choice.sequence === this.state?.sequence) {
      this.advanceAction = choice.action;
      this.#quietChoice = null;
    }
  }

  /**
   * Puts the hand away, and starts the check of its deal.
   * @param {TableState} state As it is before the end of the hand clears it.
   * @param {api.HandEnded} ended
   * @returns {FinishedHand}
   */
  #finishHand({ boards, pot, seats }, { summary = {} }) {
    const { cards, handUpdates: updates } = this;
    this.cards = [];
    this.handUpdates = [];
    const seatCards = new Map([...seats].map(([number, seat]) => [number, seat.cards]));
    const verdict = this.#checker.check(updates, this.#cuts().revealedFor(summary.number));
    return { summary, updates, layout: { boards, pot, seatCards }, cards, verdict };
  }

  /** Tells of the open prompt, once, even if a snapshot repeats it. */
  #announcePrompt() {
    const { prompt } = this;
    const name = `${this.id}/${prompt?.id}`;
    if (prompt && name !== this.#announcedPrompt) {
      this.#announcedPrompt = name;
      this.#failOnRejection(this.#listeners.onPrompt?.(prompt));
    }
  }

  /** The player's cuts at this table, which in a tournament is not always the same one. */
  #cuts() {
    if (this.#lastCuts?.tableId !== this.id) {
      this.#lastCuts = new Cuts(this.#client, this.id, this.#options.storage);
    }
    return this.#lastCuts;
  }
}

/** A cut that does not get through shows in the hand's verdict. */
function ignoreFailedCut() {}
