"""Moves a tournament on as far as it can go: its start, its levels, and its end."""

import math

from dealerd_services.tournament.director import floor, money
from dealerd_services.tournament.director.state import MARK, Stage, Standing, Tournament, Verb
from dealerd_services.tournament.director.turn import Turn


def advance(turn: Turn) -> None:
    tournament = turn.tournament
    if tournament.stage is Stage.REGISTERING:
        _start_if_due(turn)
    if tournament.stage is Stage.RUNNING and not tournament.faulted:
        _run(turn)
    if tournament.stage is Stage.SETTLING:
        if not tournament.paid_out and not tournament.payments:
            money.pay_out(tournament)
        if not tournament.payments and not tournament.orders:
            tournament.stage = Stage.ENDED


def next_due(tournament: Tournament) -> float:
    """When it next needs a look if nobody asks for one. 0 while others owe it answers."""
    if tournament.orders or tournament.payments or _is_dealing(tournament):
        return 0
    if tournament.stage is Stage.REGISTERING and tournament.terms.start_time is not None:
        return tournament.terms.start_time
    if tournament.stage is not Stage.RUNNING or tournament.faulted or tournament.paused_at:
        return math.inf
    entries = tournament.entries.values()
    times = [entry.decide_by for entry in entries if entry.standing is Standing.REBUY_OFFERED]
    if tournament.ends_at:
        times.append(tournament.ends_at)
    return min(times, default=math.inf)


def start(turn: Turn) -> None:
    tournament = turn.tournament
    tournament.stage, tournament.start_time = Stage.RUNNING, turn.now
    _next_level(turn)
    if tournament.terms.repeat:
        series, _, count = tournament.id.partition(MARK)
        turn.successor = Tournament(f"{series}{MARK}{int(count or 1) + 1}", tournament.terms)


def call_off(turn: Turn, why: str) -> None:
    tournament = turn.tournament
    tournament.cancelled, tournament.note, tournament.faulted = True, why, False
    money.try_again(tournament)
    # A closed table refuses the other orders, should an old copy of one still reach it.
    tournament.orders = [each for each in tournament.orders if each.verb in (Verb.OPEN, Verb.CLOSE)]
    _end(turn)


def _start_if_due(turn: Turn) -> None:
    tournament = turn.tournament
    terms, players = tournament.terms, tournament.players_left()
    if terms.start_time is None:
        if players == terms.max_players:
            start(turn)
    elif turn.now >= terms.start_time:
        if players >= terms.min_players:
            start(turn)
        elif not tournament.payments:
            call_off(turn, f"it needed {terms.min_players} players, and {players} had registered")


def _run(turn: Turn) -> None:
    tournament = turn.tournament
    floor.look_after_stacks(turn)
    if tournament.players_left() == 1:
        if not tournament.payments:
            _end(turn)
        return
    floor.seat_newcomers(turn)
    floor.even_out(turn)
    if not tournament.paused_at:
        _keep_time(turn)
        if not tournament.on_break:
            floor.permit_hands(turn)


def _keep_time(turn: Turn) -> None:
    tournament = turn.tournament
    level = tournament.current_level
    time_is_up = 0 < tournament.ends_at <= turn.now
    if tournament.on_break:
        if time_is_up:
            _next_level(turn)
    elif time_is_up or 0 < level.hands <= hands_at_level(tournament):
        if level.break_seconds:
            tournament.on_break, tournament.ends_at = True, 0
        else:
            _next_level(turn)
    if tournament.on_break and not tournament.ends_at and not _is_dealing(tournament):
        tournament.ends_at = turn.now + level.break_seconds


def hands_at_level(tournament: Tournament) -> int:
    return max((table.hands_at_level for table in tournament.tables.values()), default=0)


def _next_level(turn: Turn) -> None:
    tournament = turn.tournament
    tournament.level += 1
    tournament.on_break = False
    seconds = tournament.current_level.seconds
    tournament.ends_at = turn.now + seconds if seconds else 0
    for table in tournament.tables.values():
        # A hand that is under way belongs to the level before.
        table.hands_at_level = -table.dealing


def _is_dealing(tournament: Tournament) -> bool:
    return any(table.dealing for table in tournament.tables.values())


def _end(turn: Turn) -> None:
    tournament = turn.tournament
    tournament.stage, tournament.end_time = Stage.SETTLING, turn.now
    for number in list(tournament.tables):
        floor.close_table(turn, number)
    for entry in tournament.entries.values():
        entry.table = entry.seat = 0
        entry.moving = False
