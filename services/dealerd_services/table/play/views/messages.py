"""A table's settings, seats and prompts as the contracts' messages."""

from typing import Final

import msgspec

from dealerd.api.v1 import events_pb2, prompts_pb2, tables_pb2
from dealerd.formats.game_messages import LIMIT_NUMBERS, stakes_message
from dealerd.poker.cards import card_name
from dealerd.poker.positions import Debt
from dealerd.poker.rules import Rake
from dealerd.poker.stakes import stakes_of
from dealerd.poker.waits import Prompt, PromptKind
from dealerd_services.table.play.config import Config, rotation_of
from dealerd_services.table.play.facts import PreAction, Turn
from dealerd_services.table.play.state import (
    HostedTable,
    LeaveCause,
    Preferences,
    Seat,
    SeatStatus,
    Status,
)
from dealerd_services.table.play.step import LoadedTable
from dealerd_services.table.play.views.view import set_time

LEAVE_CAUSES: Final = {
    cause: getattr(events_pb2, f"LEAVE_CAUSE_{cause.name}") for cause in LeaveCause
}
_STATUSES: Final = {each: getattr(tables_pb2, f"TABLE_STATUS_{each.name}") for each in Status}
_SEAT_STATUSES: Final = {
    each: getattr(tables_pb2, f"SEAT_STATUS_{each.name}") for each in SeatStatus
}
_PROMPT_KINDS: Final = {
    PromptKind.BET: prompts_pb2.PROMPT_KIND_BET,
    PromptKind.BRING_IN: prompts_pb2.PROMPT_KIND_BET,
    PromptKind.DRAW: prompts_pb2.PROMPT_KIND_DRAW,
    PromptKind.DISCARD: prompts_pb2.PROMPT_KIND_DISCARD,
    PromptKind.PASS: prompts_pb2.PROMPT_KIND_PASS,
    PromptKind.EXPOSE: prompts_pb2.PROMPT_KIND_EXPOSE,
    PromptKind.TRADE_OFFER: prompts_pb2.PROMPT_KIND_OFFER_TRADE,
    PromptKind.TRADE_REPLY: prompts_pb2.PROMPT_KIND_ANSWER_TRADE,
    PromptKind.RUN_IT_TWICE: prompts_pb2.PROMPT_KIND_RUN_IT_TWICE,
}


def rake_message(rake: Rake) -> tables_pb2.Rake:
    return tables_pb2.Rake(**msgspec.structs.asdict(rake))


def config_message(config: Config) -> tables_pb2.TableConfig:
    games = rotation_of(config).games
    limits = {rules.limit for rules in games}
    timing = msgspec.structs.asdict(config.timing)
    message = tables_pb2.TableConfig(
        name=config.name,
        game_id=config.game_id,
        limit=LIMIT_NUMBERS[games[0].limit if len(limits) == 1 else None],
        stakes=stakes_message(stakes_of(games[0]) if len(games) == 1 else config.stakes),
        options=dict(config.options),
        seats=config.seats,
        timing=tables_pb2.Timing(**{f"{name}_seconds": value for name, value in timing.items()}),
        invitation_only=config.invitation_only,
    )
    if config.currency:
        message.currency = config.currency
        message.min_buy_in = config.min_buy_in
        message.max_buy_in = config.max_buy_in
        message.rake.CopyFrom(rake_message(config.rake))
    return message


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
    )


def owes_blinds(table: HostedTable, seat: Seat) -> bool:
    return seat.debt is not Debt.NONE and bool(table.positions.big_blind and table.config.currency)


def fill_seat(message: tables_pb2.Seat, loaded: LoadedTable, seat: Seat) -> None:
    message.seat = seat.number
    message.player_id = seat.player_id
    message.name = seat.name
    message.stack = seat.stack
    if loaded.hand is not None and seat.number in loaded.hand.players:
        message.stack = loaded.hand.engine.players[seat.number].stack
    message.status = _SEAT_STATUSES[seat.status]
    message.pending_chips = seat.pending
    message.owes_blinds = owes_blinds(loaded.table, seat)
    if seat.held_until:
        set_time(message.held_until, seat.held_until)


def preferences_message(preferences: Preferences) -> tables_pb2.Preferences:
    return tables_pb2.Preferences(**msgspec.structs.asdict(preferences))


def advance_message(advance: PreAction | None) -> prompts_pb2.AdvanceAction:
    if advance is None:
        return prompts_pb2.AdvanceAction()
    if advance.call is None:
        return prompts_pb2.AdvanceAction(check_or_fold=True)
    return prompts_pb2.AdvanceAction(call=advance.call)


def fill_turn(message: prompts_pb2.Turn, turn: Turn) -> None:
    message.prompt_id = turn.prompt_id
    message.seat = turn.seat
    message.kind = _PROMPT_KINDS[turn.kind]
    set_time(message.time_bank_starts, turn.bank_starts)
    set_time(message.deadline, turn.deadline)


def fill_prompt(message: prompts_pb2.Prompt, prompt: Prompt, turn: Turn) -> None:
    message.id = turn.prompt_id
    message.kind = _PROMPT_KINDS[prompt.kind]
    message.can_fold = prompt.fold
    message.can_check = prompt.check
    message.call = prompt.call
    set_time(message.deadline, turn.deadline)
    if (raise_to := prompt.raise_to) is not None:
        totals = message.raise_to
        totals.min = raise_to.smallest
        totals.max = raise_to.largest
        totals.opens = raise_to.opens
        if raise_to.fixed:
            totals.only[:] = sorted({raise_to.smallest, raise_to.largest})
    if prompt.kind is PromptKind.BET:
        return
    message.bring_in = prompt.bring_in
    message.can_accept = prompt.agree
    message.can_decline = prompt.decline
    if (cards := prompt.cards) is not None:
        choice = message.cards
        choice.candidates[:] = map(card_name, cards.among)
        choice.min = cards.fewest
        choice.max = cards.most
        choice.keep_one_for_max[:] = map(card_name, cards.keep_one_of)
