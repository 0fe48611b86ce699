"""Turns a finished step into what is stored and what is told."""

from dealerd.api.v1 import notices_pb2
from dealerd_services.table.play.config import rotation_of
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.state import HostedTable, Status
from dealerd_services.table.play.step import Step
from dealerd_services.table.play.views import messages
from dealerd_services.table.play.views.view import View, private_part, set_time
from dealerd_services.table.store.records import (
    Append,
    CheckpointRow,
    HandRecord,
    HandRow,
    JournalEntry,
    LobbyRow,
    OutboxRow,
    Sealer,
    shard_of,
)


def prepare_commit(step: Step, epoch: int, sealer: Sealer) -> tuple[Append, View | None]:
    """A step without facts stores only its answers, and has no view."""
    table, loaded = step.table, step.loaded
    append = Append(table.id, epoch, loaded.sequence, answers=step.answers, deed=step.deed)
    if not step.facts:
        return append, None
    view = _view(step)
    if hand := loaded.hand or step.ended:
        hand.views.append(view)
    append.entry = sealer.seal_entry(table, JournalEntry(step.now, step.facts, view))
    if loaded.hand is None:
        state = sealer.seal_checkpoint(table, step.sequence)
        append.snapshot = CheckpointRow(table.hands_ended, table.average_pot, state)
    if step.ended:
        append.hand = _stored_hand(step, step.ended, sealer)
    if step.changes:
        append.listing = _listing(table)
    if step.changes or step.ended:
        append.notice = _notice(step)
    return append, view


def _view(step: Step) -> View:
    table, update = step.table, step.update
    update.table_id = table.id
    update.sequence = step.sequence
    set_time(update.time, step.now)
    if step.table_changed:
        step.tell_change().table_changed.CopyFrom(messages.table_info(table))
    if step.turns_changed:
        update.turns.SetInParent()
        for turn in step.loaded.hand.turns.values() if step.loaded.hand else ():
            messages.fill_turn(update.turns.turns.add(), turn)
    delay = table.config.timing.spectator_delay
    return View(
        step.sequence,
        update.SerializeToString(),
        {player_id: private_part(part) for player_id, part in step.private.items()},
        release_time=step.now + delay if delay else 0,
        seated=(*table.seated(), *step.left) if delay else (),
        left=step.left,
        admitted=_admitted(table) if step.changes else None,
    )


def _admitted(table: HostedTable) -> tuple[str, ...] | None:
    if not table.config.invitation_only:
        return None
    return tuple(sorted(table.invited.union(seat.player_id for seat in table.seats.values())))


def _stored_hand(step: Step, hand: LiveHand, sealer: Sealer) -> HandRow:
    assert step.summary is not None
    record = HandRecord(hand.views, hand.began.statement, hand.cuts or (), hand.decks)
    return HandRow(
        hand.number,
        step.now,
        list(hand.players.values()),
        step.summary.SerializeToString(),
        sealer.seal_hand(step.table, record),
    )


def _listing(table: HostedTable) -> LobbyRow:
    info = messages.table_info(table)
    rules = rotation_of(table.config).games[0]
    return LobbyRow(
        table_id=table.id,
        shard=shard_of(table.id),
        tournament_id=table.tournament_id,
        game_id=table.config.game_id,
        betting_limit=info.config.limit,
        currency=table.config.currency,
        stake=rules.big_blind or rules.small_bet or rules.min_bet,
        seats=table.config.seats,
        seats_taken=len(table.seats),
        closed=table.status is Status.CLOSED,
        frozen=table.frozen,
        busy=table.is_busy,
        seated=table.seated(),
        admitted=_admitted(table),
        info=info.SerializeToString(),
    )


def _notice(step: Step) -> OutboxRow:
    notice = notices_pb2.TableNotice(
        table_id=step.table.id,
        sequence=step.sequence,
        time=step.update.time,
        hand=step.summary,
        changes=step.changes,
    )
    subject = f"dealerd.v1.tables.{step.table.id}.{'hand' if step.ended else 'change'}"
    return OutboxRow(subject, notice.SerializeToString())
