"""Where the button and the blinds go next, who is dealt in, and who owes what (F2-F6)."""

from collections.abc import Collection, Sequence
from enum import StrEnum

from msgspec import Struct

from dealerd.poker.rules import Forced, Rules


class Debt(StrEnum):
    """What a seat owes before it plays, unless the big blind reaches it first (F6)."""

    NONE = "none"
    NEWCOMER = "newcomer"
    """A live big blind. Give it to every arrival: in a tournament it costs nothing (T5)."""
    SMALL_BLIND = "small_blind"
    """A dead small blind, which is posted without asking."""
    BOTH_BLINDS = "both_blinds"
    """A live big blind and a dead small blind."""


class Seated(Struct, frozen=True):
    """A player at the table between hands."""

    seat: int
    ready: bool = True
    """Has chips and is not sitting out."""
    debt: Debt = Debt.NONE
    posts: bool = False
    """Would rather post than wait for the big blind."""


class Positions(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What one hand leaves for the next. 0 is none, and a position may be an empty seat (F3)."""

    button: int = 0
    small_blind: int = 0
    big_blind: int = 0
    players: tuple[int, ...] = ()
    """Who was dealt in when these positions were taken."""


class Lineup(Struct, frozen=True, forbid_unknown_fields=True):
    """Who plays the next hand. Keep `positions` and `debts` unless the hand is voided (G7)."""

    positions: Positions
    """During stud these are the last ones, frozen (V7)."""
    dealt_in: tuple[int, ...]
    debts: dict[int, Debt]
    """What every seated player owes once this hand is dealt."""
    live_posts: tuple[int, ...] = ()
    dead_posts: tuple[int, ...] = ()


def next_lineup(
    rules: Rules, last: Positions | None, seated: Sequence[Seated], lot: int
) -> Lineup | None:
    """The next hand's lineup, or None if fewer than two are ready.

    `lot` is a random number, used when the button is drawn for (F2): it goes to the ready player
    at index `lot % their number`, by rising seat.
    """
    last = last or Positions()
    ready = tuple(sorted(player.seat for player in seated if player.ready))
    if len(ready) < 2:
        return None
    debts = {player.seat: player.debt for player in seated}
    if not rules.has_button:
        return Lineup(last, ready, debts)

    button = ready[lot % len(ready)]
    if rules.forced is not Forced.BLINDS:
        if last.button:
            button = left_of(last.button, ready)
        positions = Positions(button, players=ready)
    elif last.big_blind and (lineup := _move_blinds(rules, last, seated)):
        return lineup
    else:
        small_blind = button if len(ready) == 2 else left_of(button, ready)
        positions = Positions(button, small_blind, left_of(small_blind, ready), ready)
    return Lineup(positions, ready, debts | dict.fromkeys(ready, Debt.NONE))


def big_blind_reaches_first(last: Positions | None, seats: Collection[int]) -> int:
    """Of these seats, taken or free, the one that is next due the big blind (T5).

    In a game without blinds it is the one next due the button.
    """
    return left_of((last.big_blind or last.button) if last else 0, seats)


def left_of(seat: int, seats: Collection[int]) -> int:
    """The first of `seats` clockwise from `seat` (G3)."""
    return min(seats, key=lambda other: (other <= seat, other))


def _is_between(seat: int, right: int, left: int) -> bool:
    """Whether `seat` is passed on the way clockwise from `right` to `left`."""
    if right < left:
        return right < seat < left
    return seat > right or seat < left


def _move_blinds(rules: Rules, last: Positions, seated: Sequence[Seated]) -> Lineup | None:
    """F3 to F6, or None if that leaves fewer than two players."""
    ready = {player.seat: player for player in seated if player.ready}
    staying = {
        seat for seat, player in ready.items() if seat in last.players and player.debt is Debt.NONE
    }
    if not rules.moving_button:
        button, small_blind = last.small_blind, last.big_blind
    elif len(staying) >= 2:
        button = left_of(last.button, staying)
        small_blind = left_of(button, staying)
    else:
        return None

    def must_wait(seat: int) -> bool:
        on_either = seat in (button, small_blind) and not rules.tournament
        return seat not in staying and (on_either or _is_between(seat, button, small_blind))

    eligible = [seat for seat in sorted(ready) if not must_wait(seat)]
    if len(eligible) < 2:
        return None
    big_blind = left_of(small_blind, eligible)
    owing = {} if rules.tournament else {seat: ready[seat].debt for seat in eligible}
    owing.pop(big_blind, None)
    live = [seat for seat, debt in owing.items() if debt in (Debt.NEWCOMER, Debt.BOTH_BLINDS)]
    dealt_in = tuple(seat for seat in eligible if seat not in live or ready[seat].posts)
    if len(dealt_in) < 2:
        return None
    dead = [seat for seat, debt in owing.items() if debt in (Debt.SMALL_BLIND, Debt.BOTH_BLINDS)]
    if len(dealt_in) == 2:
        big_blind = left_of(last.big_blind, dealt_in)
        button = small_blind = left_of(big_blind, dealt_in)
        live = []  # Both players post a blind anyway.

    positions = Positions(button, small_blind, big_blind, dealt_in)
    return Lineup(
        positions,
        dealt_in,
        {player.seat: _debt_after(rules, player, last, positions) for player in seated},
        live_posts=tuple(seat for seat in live if seat in dealt_in),
        dead_posts=tuple(seat for seat in dead if seat in dealt_in),
    )


def _debt_after(rules: Rules, player: Seated, last: Positions, now: Positions) -> Debt:
    if player.seat in now.players:
        return Debt.NONE
    if rules.tournament or player.ready:
        return player.debt
    if _is_between(player.seat, last.big_blind, now.big_blind):
        return Debt.BOTH_BLINDS
    if player.seat == last.big_blind and player.debt is Debt.NONE:
        return Debt.SMALL_BLIND
    return player.debt
