// Follows one viewer's stream, and gathers each hand with what led up to it.

import { isPlay } from "../fairness/transcript.js";
import { eventsOf } from "../messages/updates.js";
import { isSameStart } from "./cuts.js";
import { hasRun, newClock, notePrompt, noteTurns } from "./own-clock.js";
import { newHand, reach, replaceUpdates, showsPlay } from "./seen-hand.js";
import { followsFromUpdates } from "./snapshots.js";

/** @import * as api from "dealerd/api" */
/** @import { TableMemory } from "./memory.js" */
/** @import { OwnClock } from "./own-clock.js" */
/** @import { SeenHand } from "./seen-hand.js" */

/**
 * What a snapshot would not bring back after a reload.
 * @typedef {object} Notes
 * @property {SeenHand | null} hand The one in play.
 * @property {OwnClock} clock
 * @property {string} fault Seen between hands. It counts against the last and the next.
 */

const RESTARTED = "the hand was started again, on other terms or with another deck";
const OUTSIDE = "cards or chips moved outside any hand";

/** It decides nothing that needs a signature or the rules. `checkHand` does that. */
export class Witness {
  /** @type {api.TableInfo | null} */
  #table = null;
  /** @type {Map<string | undefined, {seat: number | undefined, stack: bigint}>} */
  #seated = new Map();
  /** @type {Record<number, api.MixGame | null>} */
  #choices = {};
  /** Of the last hand that started. */
  #number = "0";
  /** Whether every update since that hand has come. */
  #unbroken = false;
  /**
   * Those of its players who have not left the table since.
   * @type {Set<string | undefined> | null}
   */
  #staying = null;

  /**
   * @param {TableMemory} memory
   * @param {Notes} notes
   */
  constructor(memory, notes = { hand: null, clock: newClock(), fault: "" }) {
    this.memory = memory;
    this.notes = notes;
  }

  get hand() {
    return this.notes.hand;
  }

  get #config() {
    return this.#table?.config ?? {};
  }

  /**
   * Gives the hand whose end was missed, if there is one.
   * @param {api.TableSnapshot} snapshot
   */
  takeSnapshot(snapshot) {
    const started = snapshot.hand && (snapshot.hand.start ?? {});
    const goesOn = started && started.number === this.hand?.started.number;
    const missed = goesOn ? null : this.abandon();
    this.#takeTable(snapshot.table ?? {});
    this.#unbroken = false;
    this.#seated.clear();
    this.#choices = {};
    for (const seat of snapshot.seats ?? []) {
      this.#seat(seat, seat.stack);
      this.#choices[seat.seat ?? 0] = seat.chosenGame ?? null;
    }

    if (started) {
      this.#takeHand(snapshot, started);
    }
    // The table shows a prompt after a snapshot only if the snapshot has it.
    const isAsked = snapshot.private?.some((part) => part.prompt);
    noteTurns(this.notes.clock, isAsked ? snapshot.turns : []);
    this.#takePrivate(snapshot.private, Boolean(started));
    return missed;
  }

  /**
   * Gives the hands that it ends. In an honest room that is at most one.
   * @param {api.TableUpdate} update
   */
  *takeUpdate(update) {
    const { clock, fault: knownFault } = this.notes;
    let during = this.hand;
    during?.updates.push(update);
    for (const event of update.events ?? []) {
      if (event.handStarted) {
        yield* this.#start(event.handStarted, update);
        during = this.hand;
      } else if (event.handEnded) {
        this.#reach(update);
        yield this.#end(event.handEnded.summary ?? {}, update);
      } else if (!isPlay(event)) {
        this.#takeChange(event);
      } else if (!this.hand) {
        this.#catch(OUTSIDE);
      } else if (event.timedOut?.seat === this.hand.seat) {
        this.#noteTimeout(this.hand);
      }
    }

    // A table's new settings come last in the update, also where they hold for its start.
    if (during?.updates[0] === update) {
      during.config = this.#config;
    }
    if (update.answeredPromptIds?.includes(clock.promptId)) {
      this.memory.noteAnswer();
    }
    if (update.turns) {
      noteTurns(clock, update.turns.turns);
    }
    this.#takePrivate(update.private, Boolean(during));
    this.#reach(update);
    if (this.notes.fault && this.notes.fault !== knownFault) {
      yield this.#noHand(this.#number, this.notes.fault);
    }
  }

  /** Gives up the hand in play, whose end will not come on this stream. */
  abandon() {
    const { hand } = this;
    if (hand) {
      hand.away = this.memory.isAway;
    }
    this.notes.hand = null;
    return hand;
  }

  /**
   * @param {api.TableSnapshot} snapshot
   * @param {api.HandStarted} started
   */
  #takeHand(snapshot, started) {
    const updates = snapshot.hand?.updates ?? [];
    const hand = this.hand ?? this.#begin(started);
    this.#goOnFrom(hand.started);
    if (!hand.updates.length) {
      hand.joinedLate = eventsOf(updates.slice(1), "tableChanged").length > 0;
    }
    replaceUpdates(hand, updates);
    reach(hand, snapshot.sequence, { away: this.memory.isAway });
    if (!isSameStart(hand.started, started)) {
      this.#catch(RESTARTED);
    } else if (!followsFromUpdates(snapshot, hand)) {
      this.#catch("a snapshot showed other cards or chips than the hand had");
    }
    this.#checkSeats(started, { withStacks: false });
  }

  /**
   * @param {api.HandStarted} started
   * @param {api.TableUpdate} update
   */
  *#start(started, update) {
    const unended = this.abandon();
    if (unended) {
      unended.faults.push("the hand was left unfinished, and another was started");
      yield unended;
    }
    const hand = this.#begin(started);
    hand.choices = { ...this.#choices };
    hand.updates.push(update);
    if (unended && unended.started.number === started.number) {
      this.#catch(RESTARTED);
    }
    if (hand.unbroken && BigInt(started.number ?? 0) > BigInt(this.#number) + 1n) {
      this.#catch(`hand ${started.number} came straight after hand ${this.#number}`);
    }
    this.#goOnFrom(started);
    this.#checkSeats(started, { withStacks: true });
  }

  /** @param {api.TableUpdate} update */
  #reach({ sequence }) {
    if (this.hand) {
      reach(this.hand, sequence, { away: this.memory.isAway });
    }
  }

  /** @param {api.HandStarted} started */
  #goOnFrom({ number = "0", players = [] }) {
    this.#number = number;
    this.#unbroken = true;
    this.#staying = new Set(players.map((player) => player.playerId));
  }

  /**
   * Carries a fault to the player, where there is no hand to have it.
   * @param {api.Int64 | undefined} number
   * @param {string} fault
   */
  #noHand(number, fault) {
    return { ...newHand(this.memory, { number }, this.#config), faults: [fault] };
  }

  /** @param {api.HandStarted} started */
  #begin(started) {
    const { cuts } = this.memory;
    const hand = newHand(this.memory, started, this.#config);
    hand.cut = cuts.cutFor(started);
    hand.unbroken = this.#unbroken;
    hand.hasNewcomers = (started.players ?? []).some(
      ({ playerId }) => this.#staying && !this.#staying.has(playerId),
    );
    hand.faults = this.notes.fault ? [this.notes.fault] : [];
    this.notes.hand = hand;
    this.notes.fault = "";
    if (!hand.cut && cuts.bound && cuts.bound.number === started.number) {
      this.#catch(RESTARTED);
    }
    this.memory.noteStart(started);
    return hand;
  }

  /**
   * @param {api.HandStarted} started
   * @param {{withStacks: boolean}} options
   */
  #checkSeats({ players = [] }, { withStacks }) {
    for (const { seat, playerId, startingStack = "0" } of players) {
      const seated = this.#seated.get(playerId);
      if (!seated || seated.seat !== seat) {
        this.#catch(`seat ${seat} was dealt to somebody who does not sit there`);
      } else if (withStacks && seated.stack !== BigInt(startingStack)) {
        const had = `seat ${seat} had ${seated.stack} chips`;
        this.#catch(`${had}, and started the hand with ${startingStack}`);
      }
    }
  }

  /**
   * @param {api.HandSummary} summary
   * @param {api.TableUpdate} update
   */
  #end(summary, update) {
    let hand = this.abandon();
    if (!hand) {
      hand = this.#noHand(summary.number, "a hand ended that had never started");
      hand.updates.push(update);
    }
    for (const player of summary.players ?? []) {
      this.#seat(player, player.finishingStack);
    }
    return hand;
  }

  /** @param {api.Event} event */
  #takeChange({ tableChanged, seatChanged, playerLeft }) {
    if (tableChanged) {
      this.#takeTable(tableChanged);
    } else if (seatChanged) {
      this.#takeSeat(seatChanged);
    } else if (playerLeft) {
      this.#takeLeaver(playerLeft);
    }
  }

  /** @param {api.TableInfo} table */
  #takeTable(table) {
    const { config, currencyDecimals } = this.#table ?? table;
    const isSameMoney =
      config?.currency === table.config?.currency && currencyDecimals === table.currencyDecimals;
    this.#table = table;
    if (this.hand && !isSameMoney) {
      this.#catch("the table's currency changed in the middle of the hand");
    }
  }

  /**
   * In a hand, the replay checks the stack. Outside one, it can only be added to (C1).
   * @param {api.Seat} seat
   */
  #takeSeat(seat) {
    this.#choices[seat.seat ?? 0] = seat.chosenGame ?? null;
    if (this.hand?.started.players?.some((player) => player.playerId === seat.playerId)) {
      return;
    }
    const lost = (this.#seated.get(seat.playerId)?.stack ?? 0n) - BigInt(seat.stack ?? 0);
    if (lost > 0) {
      this.#catch(`seat ${seat.seat} lost ${lost} chips between hands`);
    }
    this.#seat(seat, seat.stack);
  }

  /** @param {api.PlayerLeft} left */
  #takeLeaver({ seat, playerId, chips = "0" }) {
    const before = this.#seated.get(playerId);
    this.#staying?.delete(playerId);
    delete this.#choices[seat ?? 0];
    this.#seated.delete(playerId);
    if (before && before.stack !== BigInt(chips)) {
      this.#catch(`seat ${seat} had ${before.stack} chips, and left with ${chips}`);
    }
  }

  /**
   * A seat shows the last player who was put there, so that is who sits there.
   * @param {{seat?: number, playerId?: string}} player
   */
  #seat({ seat, playerId }, stack = "0") {
    for (const [other, seated] of this.#seated) {
      if (seated.seat === seat) {
        this.#seated.delete(other);
      }
    }
    this.#seated.set(playerId, { seat, stack: BigInt(stack) });
  }

  /**
   * @param {api.PrivateUpdate[] | undefined} parts
   * @param {boolean} inHand
   */
  #takePrivate(parts, inHand) {
    for (const part of parts ?? []) {
      notePrompt(this.notes.clock, part.prompt?.id);
      if (!inHand && showsPlay(part)) {
        this.#catch(OUTSIDE);
      }
    }
  }

  /** @param {SeenHand} hand */
  #noteTimeout(hand) {
    const { clock } = this.notes;
    if (hasRun(clock, hand.config.timing?.actionSeconds)) {
      hand.waitedOut.push(clock.promptId);
      const parts = hand.updates.flatMap((update) => update.private ?? []);
      const kind = parts.find((part) => part.prompt?.id === clock.promptId)?.prompt?.kind;
      this.memory.noteTimeout(clock.promptId, { counts: kind !== "PROMPT_KIND_SHOW" }); // S6
    }
  }

  /** @param {string} fault */
  #catch(fault) {
    if (!this.hand) {
      this.notes.fault ||= fault;
    } else if (!this.hand.faults.includes(fault)) {
      this.hand.faults.push(fault);
    }
  }
}
