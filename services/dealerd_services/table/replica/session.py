"""A table from one load until its state is dropped: step after step, each stored, then sent."""

import math
import time
from collections.abc import Collection
from typing import Final

from dealerd.runtime import tracing
from dealerd.runtime.errors import Refused, Unavailable
from dealerd.runtime.logs import request_id
from dealerd.runtime.repeats import id_reused, is_final
from dealerd.runtime.stored import Unreadable
from dealerd_services.table import metrics
from dealerd_services.table.play import (
    advance,
    bars,
    commands,
    facts,
    hours,
    money,
    pay_out,
    rewind,
    timeouts,
)
from dealerd_services.table.play.answers import Answer, Outcome, Reply
from dealerd_services.table.play.commands.judge import judge
from dealerd_services.table.play.commands.look import look
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.play.state import Intent, IntentKind, Status
from dealerd_services.table.play.step import Step
from dealerd_services.table.refusals import MOVING, PromptEnded, TableBusy, TableFrozen, TableMoving
from dealerd_services.table.replica import step_spans
from dealerd_services.table.replica.commit import finish_commit, prepare_commit
from dealerd_services.table.replica.context import ActorContext
from dealerd_services.table.replica.mailbox import Envelope, Mailbox
from dealerd_services.table.replica.repeated_actions import RepeatedActions
from dealerd_services.table.replica.wallet_queue import WalletQueue
from dealerd_services.table.store.answers import decode_outcome
from dealerd_services.table.store.rows import Fenced, FirstAnswer, shard_of

_RETRY_SECONDS: Final = 0.25
_MOST_REPEATS: Final = 8
_OPENINGS: Final = ("create_table", "reopen_table", "close_table")


class CommandFault(Exception):
    """Judging a command hit a bug. The table may well play on without that command."""


class Session:
    """Any exception from `begin` or `serve` leaves the state in doubt, and ends the session."""

    def __init__(
        self, loaded: LoadedTable, epoch: int, context: ActorContext, mailbox: Mailbox
    ) -> None:
        self.loaded = loaded
        self.stopping = False
        self.stalled_since: float | None = None
        self._mailbox = mailbox
        self.wallet_queue = self._new_wallet_queue(context)
        self._epoch = epoch
        self._generation = context.leases.generation
        self._shard = shard_of(loaded.table.id)
        self._context = context
        self._clock = context.ports.clock
        self._envelope: Envelope | None = None
        self._not_before = 0.0
        self._has_news = False
        self._news_cause: tracing.Cause = None
        self._parked: dict[object, list[Reply]] = {}
        """Those who wait for the wallet, by their request, and for the cut, by their name."""
        self._cutters: list[str] = []
        self._repeats = RepeatedActions(loaded.table.id, context.journal, context.sealer)

    async def begin(self, *, freeze: bool) -> None:
        table = self.loaded.table
        step = self._new_step()
        if table.generation < self._generation:
            rewind.begin_generation(step, self._generation)
        if freeze and not table.frozen:
            step.record(facts.StatusSet(table.status, frozen=True))
        if not table.frozen:
            timeouts.restart_clocks(step)
            self.wallet_queue.post(table.intents)
        await self._commit(step, was_frozen=table.frozen)
        self._context.publisher.hint(table.id, self.loaded.sequence)

    async def serve(self) -> None:
        """Until the table is idle, or is asked to stop."""
        envelopes, table = self._mailbox.envelopes, self.loaded.table
        while await self._await_work():
            # A table that is due to open or close does so before it judges anything.
            is_due = table.schedule.due and hours.is_due(table, self._clock())
            self._envelope = envelopes.popleft() if envelopes and not is_due else None
            cause = self._envelope.cause if self._envelope else self._news_cause
            with tracing.span("step", cause):
                await self._step(self._envelope)

    def end(self, refusal: Refused) -> None:
        """Whoever still waits is told to ask again. The command in hand gets `refusal`."""
        self.wallet_queue.stop()
        envelope, self._envelope = self._envelope, None
        if envelope is not None:
            envelope.reply(refusal)
        for key in list(self._parked):
            self._release(key, TableMoving(MOVING))

    def review(self, player_ids: Collection[str]) -> None:
        """These players have been barred."""
        if any(each in player_ids for each in self.loaded.table.waiting_or_in_seats()):
            self.loaded.tidy_at = 0
            self._mailbox.wake()

    def _new_step(self) -> Step:
        return Step(self.loaded, self._clock(), self._context.leases.format, self._generation)

    async def _await_work(self) -> bool:
        table = self.loaded.table
        idle_at = self._clock() + self._context.idle_seconds
        while not self.stopping:
            if self._mailbox.envelopes or self._has_news:
                return True
            now = self._clock()
            due = max(advance.next_deadline(self.loaded), self._not_before)
            if due <= now:
                return True
            if due == math.inf and not (table.intents or table.frozen):
                if now >= idle_at:
                    return False
                due = idle_at
            await self._mailbox.sleep(now, due)
        return False

    async def _step(self, envelope: Envelope | None) -> None:
        self._check_lease()
        step = self._new_step()
        was_frozen = step.table.frozen
        outcome = None
        request_id.set(envelope.request_id if envelope else "")
        step_spans.describe_start(step, envelope)
        if envelope is not None:
            if type(envelope.command) is commands.PayOut:
                outcome = await self._pay_out(step, envelope.command)
                self._envelope = None
                envelope.reply(outcome)
                return
            outcome = await self._take_up(step, envelope)
            if outcome is None:
                self._envelope = None
        # The wallet's answers would give a quiet step an update, so they wait for the next.
        refused_buyers = [] if step.quiet_facts else self._take_wallet_answers(step)
        try:
            await advance.advance(step, self._context.ports)
            self.stalled_since = None
        except Unavailable:
            self.stalled_since = self.stalled_since or step.now
            self._not_before = self._clock() + _RETRY_SECONDS
        await self._commit(step, was_frozen)
        for buyer in refused_buyers:
            self._context.refused_purchases.count(buyer)
        step_spans.describe_end(step, outcome)
        self._envelope = None
        if envelope is not None and outcome is not None:
            envelope.reply(outcome)
            if type(envelope.command) is commands.Act:
                metrics.ACTION_SECONDS.observe(time.perf_counter() - envelope.arrived)

    async def _pay_out(self, step: Step, command: commands.PayOut) -> Outcome:
        """Two steps. The table is frozen in between, so it can wait for the wallet."""
        ports, was_frozen = self._context.ports, step.table.frozen
        try:
            pay_out.stop(step, command)
        except Refused as refused:
            return refused
        await self._commit(step, was_frozen)
        try:
            await pay_out.empty_seats(step.table, command, ports)
        except Refused as refused:
            return refused
        step = self._new_step()
        try:
            pay_out.close(step, ports)
        except Exception as error:
            raise pay_out.CannotClose from error
        await self._commit(step, was_frozen=True)
        for key in list(self._parked):
            self._release(key, pay_out.paid_out(step.table))
        return Answer(self.loaded.sequence)

    def _take_wallet_answers(self, step: Step) -> list[str]:
        """Gives the player of each purchase that was refused."""
        self._has_news, self._news_cause = False, None
        refused_buyers = []
        while self.wallet_queue.answered:
            intent, refusal = self.wallet_queue.answered.popleft()
            money.take_answer(step, refusal)
            if refusal is not None and intent.kind is IntentKind.BUY_IN:
                refused_buyers.append(intent.stakes[0].player_id)
        return refused_buyers

    async def _take_up(self, step: Step, envelope: Envelope) -> Outcome | None:
        """The reply to send once the step is stored, or None if that has been seen to."""
        command = envelope.command
        if type(command) is commands.Act or not isinstance(command, commands.Identified):
            outcome = self._judge(step, envelope)
            if isinstance(outcome, Refused):
                # This refusal passes no fence, and may be of a prompt or a hand that we missed.
                if await self._context.journal.read(step.table.id, self.loaded.sequence, 1):
                    raise Fenced
                step.now = self._clock()
            return outcome
        request = command.request()
        first = await self._context.journal.find(step.table.id, request)
        step.now = self._clock()
        if first is None:
            outcome = self._judge(step, envelope)
            if _is_stored(command, outcome):
                step.answers.append((request, outcome))
        else:
            outcome = _repeat(command, first)
            if outcome is None and step.table.status is Status.CLOSED:
                # Its intent was in the rows that a pay-out could not read.
                outcome = pay_out.paid_out(step.table)
        if outcome is None:
            self._park(request, envelope.reply)
        return outcome

    def _judge(self, step: Step, envelope: Envelope) -> Outcome | None:
        command = envelope.command
        try:
            if type(command) is commands.Look:
                # At once, so that the snapshot comes before any update that follows it.
                envelope.reply(look(self.loaded, command, step.now))
                return None
            if type(command) is commands.AuditSeats:
                self._audit(envelope.reply)
                return None
            if type(command) is not commands.Act:
                bars.check_command(step, command, self._context.ports.standings)
            if buyer := _buyer(command):
                self._context.refused_purchases.check(buyer)
            answer = judge(step, command, self._context.ports.presence)
        except Refused as refused:
            if isinstance(refused, PromptEnded | TableFrozen) and type(command) is commands.Act:
                return self._answer_repeat(command, refused, envelope.reply)
            return refused
        except Exception as error:
            raise CommandFault from error
        if answer is None and type(command) is commands.Cut:
            self._cutters.append(command.caller)
            self._park(command.caller, envelope.reply)
        return answer

    async def _commit(self, step: Step, was_frozen: bool) -> None:
        context, loaded = self._context, self.loaded
        if step.facts or step.answers:
            append, view = prepare_commit(step, self._epoch, context.sealer)
            await context.journal.append(append)
            self._check_lease()
            finish_commit(step)
            if view is not None and append.entry is not None:
                context.publisher.publish(step.table.id, view, append.entry)
            self._send_intents(step, was_frozen)
            for request, answer in step.answers:
                if answer is not None:
                    self._release(request, answer)
            _count(step)
        if self._cutters and (loaded.hand is None or not loaded.hand.unstored_reveals):
            for cutter in self._cutters:
                self._release(cutter, Answer(loaded.sequence))
            self._cutters.clear()

    def _send_intents(self, step: Step, was_frozen: bool) -> None:
        table = step.table
        if table.frozen:
            self.wallet_queue.stop()
        elif was_frozen:
            self.wallet_queue = self._new_wallet_queue(self._context)
            self.wallet_queue.post(table.intents)
        elif table.intents:
            opened = facts.IntentOpened
            self.wallet_queue.post([fact.intent for fact in step.facts if type(fact) is opened])

    def _new_wallet_queue(self, context: ActorContext) -> WalletQueue:
        return WalletQueue(
            context.ports.wallet, self.loaded, self._wallet_answered, self._mailbox.wake
        )

    def _wallet_answered(self, intent: Intent) -> None:
        """During a hand, the last one's settlement is journaled with whatever happens next."""
        refused = self.wallet_queue.answered[-1][1] is not None
        if refused or intent.kind is not IntentKind.HAND or self.loaded.hand is None:
            self._has_news, self._news_cause = True, tracing.current()
            self._mailbox.wake()

    def _audit(self, reply: Reply) -> None:
        table = self.loaded.table
        if table.frozen:
            raise TableFrozen(f"{table.id} is frozen, and cannot check its own seats")

        def report(outcome: Outcome) -> None:
            # A new owner may have moved money while the accounts were read.
            reply(outcome if self._holds_lease() else TableMoving(MOVING))

        self.wallet_queue.audit(money.expected_balances(table), report)

    def _answer_repeat(self, act: commands.Act, refused: Refused, reply: Reply) -> Refused | None:
        """The prompt may have ended through this very request."""
        if facts.issued_in(act.prompt_id) >= self.loaded.sequence:
            return refused
        try:
            self._repeats.answer(act, refused, reply)
        except TableBusy as busy:
            return busy
        return None

    def _park(self, key: object, reply: Reply) -> None:
        replies = self._parked.setdefault(key, [])
        replies.append(reply)
        if len(replies) > _MOST_REPEATS:
            replies.pop(0)(TableBusy("this command has been sent again since"))

    def _release(self, key: object, outcome: Outcome) -> None:
        for reply in self._parked.pop(key, ()):
            reply(outcome)

    def _holds_lease(self) -> bool:
        return self._context.leases.epoch_of(self._shard) == self._epoch

    def _check_lease(self) -> None:
        if not self._holds_lease():
            raise Fenced


def _buyer(command: commands.Command) -> str:
    """The player whom the command may charge, now or by a top-up."""
    match command:
        case commands.Sit() | commands.AddChips():
            return command.caller
        case commands.SetPreferences() if command.preferences.top_up_to:
            return command.caller
    return ""


def _is_stored(command: commands.Identified, outcome: Outcome | None) -> bool:
    if not isinstance(outcome, Refused):
        return True
    return is_final(outcome) and not isinstance(command, commands.TournamentCommand)


def _repeat(command: commands.Command, first: FirstAnswer) -> Outcome | None:
    """What a request gets when its id is known. None while the wallet has yet to answer."""
    assert isinstance(command, commands.Identified)
    if not command.has_digest(first.digest):
        return id_reused(command.request_id)
    try:
        return None if first.answer is None else decode_outcome(first.answer, command)
    except Unreadable as error:
        return Unavailable(str(error))


def _count(step: Step) -> None:
    for fact in step.facts:
        if type(fact) is facts.TurnEnded and fact.timed_out:
            metrics.TIMEOUTS.inc()
        elif type(fact) is facts.DeckCut:
            _count_cuts(step.ended or step.hand, len(fact.cuts))
    for event in step.terms_events:
        metrics.NEW_TERMS.labels(event).inc()
    if (record := step.admin_record) and record.action in _OPENINGS:
        by_itself = "template" if step.table.template_id else "hours"
        by = by_itself if record.actor == hours.ROOM else "admin"
        metrics.OPENINGS.labels(record.action.removesuffix("_table"), by).inc()
    if hand := step.ended:
        outcome = "void" if hand.voided else "showdown" if hand.showdown else "folds"
        metrics.HANDS.labels(hand.began.setup.rules.game, outcome).inc()


def _count_cuts(hand: LiveHand, used: int) -> None:
    metrics.CUTS.labels("used").inc(used)
    metrics.CUTS.labels("late").inc(len(hand.cutters) - used)
    metrics.CUTS.labels("unsealed").inc(len(hand.players) - len(hand.cutters))
