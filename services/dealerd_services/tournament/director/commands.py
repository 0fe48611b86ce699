"""What players and admins can ask. Each is judged whole before it changes anything."""

from typing import Final

from dealerd_services.tournament.director import course, floor, money
from dealerd_services.tournament.director.state import (
    Entry,
    Purpose,
    Receipt,
    Request,
    Stage,
    Standing,
)
from dealerd_services.tournament.director.turn import Deed, Turn
from dealerd_services.tournament.refusals import (
    AlreadyRegistered,
    NoReEntry,
    NotOnSale,
    NotRegistered,
    RegistrationClosed,
    TooFewPlayers,
    TournamentFull,
    WrongStage,
)

MOST_ENTRIES: Final = 50_000
MOST_REBUYS: Final = 1000


def register(turn: Turn, request: Request, name: str) -> Receipt:
    tournament, terms = turn.tournament, turn.tournament.terms
    entries = tournament.entries.values()
    own = [entry for entry in entries if entry.player_id == request.caller]
    if own and own[-1].standing is not Standing.OUT:
        raise AlreadyRegistered(f"you are in {tournament.id} already", entry=own[-1].number)
    if not tournament.takes_entries:
        raise RegistrationClosed(f"{tournament.id} takes no more entries")
    if len(own) > terms.re_entries:
        raise NoReEntry(f"{tournament.id} allows {terms.re_entries} re-entries")
    taken = sum(entry.standing is not Standing.OUT for entry in entries)
    if taken >= terms.max_players or len(entries) >= MOST_ENTRIES:
        raise TournamentFull(f"all {terms.max_players} places are taken", limit=terms.max_players)
    tournament.last_entry += 1
    entry = Entry(tournament.last_entry, request.caller, name)
    tournament.entries[entry.number] = entry
    return money.charge(turn, entry, Purpose.ENTRY, request)


def unregister(turn: Turn, request: Request) -> Receipt:
    entry = _own_entry(turn, request)
    if turn.tournament.stage is not Stage.REGISTERING:
        raise WrongStage("an entry can be withdrawn only before the start")
    entry.standing = Standing.WITHDRAWING
    return money.pay_back(turn, entry, request)


def rebuy(turn: Turn, request: Request) -> Receipt:
    return money.charge(turn, _offered_entry(turn, request), Purpose.REBUY, request)


def decline_rebuy(turn: Turn, request: Request) -> Receipt:
    entry = _offered_entry(turn, request)
    floor.eliminate(turn, entry)
    return Receipt(request, entry.number)


def add_on(turn: Turn, request: Request) -> Receipt:
    entry = _own_entry(turn, request)
    if not turn.tournament.sells_add_on:
        raise NotOnSale("no add-on is on sale now")
    if entry.added_on or entry.buying or entry.standing is not Standing.PLAYING:
        raise NotOnSale("the add-on is sold once, to a player who has chips")
    return money.charge(turn, entry, Purpose.ADD_ON, request)


def _own_entry(turn: Turn, request: Request) -> Entry:
    entry = turn.tournament.entry_of(request.caller)
    if entry is None or not entry.is_in:
        raise NotRegistered(f"you have no entry that is still in {turn.tournament.id}")
    return entry


def _offered_entry(turn: Turn, request: Request) -> Entry:
    entry = _own_entry(turn, request)
    running = turn.tournament.stage is Stage.RUNNING
    if entry.standing is not Standing.REBUY_OFFERED or entry.buying or not running:
        raise NotOnSale("no rebuy is on offer to you now")
    return entry


def start(turn: Turn, request: Request, reason: str) -> Receipt:
    _check_stage(turn, Stage.REGISTERING)
    if (players := turn.tournament.players_left()) < 2:
        raise TooFewPlayers(f"it takes 2 players, and {players} have registered")
    course.start(turn)
    return _done(turn, request, "start_tournament", reason)


def pause(turn: Turn, request: Request, reason: str) -> Receipt:
    _check_stage(turn, Stage.RUNNING)
    turn.tournament.paused_at = turn.tournament.paused_at or turn.now
    return _done(turn, request, "pause_tournament", reason)


def resume(turn: Turn, request: Request, reason: str) -> Receipt:
    tournament = turn.tournament
    if tournament.faulted:
        tournament.faulted, tournament.note = False, ""
        money.try_again(tournament)
    else:
        _check_stage(turn, Stage.RUNNING)
    if tournament.paused_at and tournament.ends_at:
        tournament.ends_at += turn.now - tournament.paused_at
    if tournament.paused_at and (rebuys := tournament.terms.rebuys):
        for entry in tournament.entries.values():
            if entry.standing is Standing.REBUY_OFFERED:
                entry.decide_by = turn.now + rebuys.decision_seconds
    tournament.paused_at = 0
    return _done(turn, request, "resume_tournament", reason)


def cancel(turn: Turn, request: Request, reason: str) -> Receipt:
    _check_stage(turn, Stage.REGISTERING, Stage.RUNNING)
    course.call_off(turn, reason)
    return _done(turn, request, "cancel_tournament", reason)


def _check_stage(turn: Turn, *legal: Stage) -> None:
    tournament = turn.tournament
    if tournament.stage not in legal:
        raise WrongStage(
            f"{tournament.id} is {tournament.stage}, and would have to be {' or '.join(legal)}"
        )


def _done(turn: Turn, request: Request, action: str, reason: str) -> Receipt:
    turn.deeds.append(Deed(request.caller, action, reason))
    return Receipt(request)
