"""A table, its seats and its prompts as the contracts' messages."""

from typing import Final

import msgspec
from google.protobuf.timestamp_pb2 import Timestamp

from dealerd.api.v1 import prompts_pb2, tables_pb2, updates_pb2
from dealerd.formats.mix_messages import mix_game_message
from dealerd.formats.prompt_messages import PROMPT_KINDS, fill_choices
from dealerd.poker.waits import Prompt
from dealerd_services.table.play.config_messages import config_message
from dealerd_services.table.play.facts import PreAction, Turn
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.play.state import (
    HostedTable,
    Preferences,
    Seat,
    SeatStatus,
    Status,
)
from dealerd_services.table.play.terms import changed_terms

_STATUSES: Final = {each: getattr(tables_pb2, f"TABLE_STATUS_{each.name}") for each in Status}
_SEAT_STATUSES: Final = {
    each: getattr(tables_pb2, f"SEAT_STATUS_{each.name}") for each in SeatStatus
}


def set_time(timestamp: Timestamp, time: float) -> None:
    timestamp.seconds = seconds = int(time)
    timestamp.nanos = int((time - seconds) * 1e6) * 1000


def table_info(table: HostedTable) -> tables_pb2.TableInfo:
    return tables_pb2.TableInfo(
        id=table.id,
        config=config_message(table.config),
        status=tables_pb2.TABLE_STATUS_FROZEN if table.frozen else _STATUSES[table.status],
        tournament_id=table.tournament_id,
        currency_decimals=table.currency_decimals,
        seats_taken=len(table.seats),
        waiting=len(table.waitlist),
        hands=table.hands_ended,
        average_pot=table.average_pot,
        generation=table.generation,
        opens_at=_time_if_any(table.opens_at),
        closes_at=_time_if_any(table.closes_at),
        template_id=table.template_id,
        dormant=table.schedule.dormant,
    )


def _time_if_any(time: float) -> Timestamp | None:
    return Timestamp(seconds=int(time)) if time else None


def fill_seat(message: tables_pb2.Seat, loaded: LoadedTable, seat: Seat) -> None:
    message.seat = seat.number
    message.player_id = seat.player_id
    message.name = seat.name
    message.stack = seat.stack
    if loaded.hand is not None and seat.number in loaded.hand.players:
        message.stack = loaded.hand.engine.players[seat.number].chips
    message.status = _SEAT_STATUSES[seat.status]
    message.pending_chips = seat.pending
    message.owes_blinds = seat.number in loaded.table.owing_blinds()
    if seat.chosen_game:
        message.chosen_game.CopyFrom(mix_game_message(seat.chosen_game))
    if seat.held_until:
        set_time(message.held_until, seat.held_until)
    if seat.question:
        table = loaded.table
        message.new_terms.sequence = seat.question.sequence
        message.new_terms.changes.extend(
            changed_terms(seat.question.agreed, table.config, table.units)
        )


def fill_preferences(private: updates_pb2.PrivateUpdate, preferences: Preferences) -> None:
    private.preferences.CopyFrom(tables_pb2.Preferences(**msgspec.structs.asdict(preferences)))


def fill_pre_action(private: updates_pb2.PrivateUpdate, pre_action: PreAction | None) -> None:
    """None is sent as an empty message, since an absent one means no change."""
    message = private.advance_action
    message.Clear()
    message.SetInParent()
    if pre_action is None:
        return
    if pre_action.call is None:
        message.check_or_fold = True
    else:
        message.call = pre_action.call


def fill_turn(message: prompts_pb2.Turn, turn: Turn) -> None:
    message.prompt_id = turn.prompt_id
    message.seat = turn.seat
    message.kind = PROMPT_KINDS[turn.kind]
    set_time(message.time_bank_starts, turn.bank_starts)
    set_time(message.deadline, turn.deadline)


def fill_prompt(message: prompts_pb2.Prompt, prompt: Prompt, turn: Turn) -> None:
    message.id = turn.prompt_id
    set_time(message.deadline, turn.deadline)
    fill_choices(message, prompt)
