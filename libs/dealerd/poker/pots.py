"""Chips on their way into the pots (F7, P1-P3) and out of them (C2, P4, P5)."""

from collections.abc import Iterable, Iterator, Sequence

from dealerd.poker.events import (
    Event,
    Half,
    HandEnded,
    Posted,
    Pot,
    PotAwarded,
    RakeTaken,
    RoundEnded,
    UncalledReturned,
)
from dealerd.poker.hand_setup import Post
from dealerd.poker.hand_state import LIVE_POSTS, HandState


def post(state: HandState, posts: Iterable[Post]) -> Iterator[Event]:
    """Take forced bets. A short player posts what they have (F7)."""
    for due in posts:
        player = state.players[due.seat]
        amount = min(due.amount, player.stack)
        if not amount:
            continue
        live = amount if due.kind in LIVE_POSTS else 0
        pot = state.pot + amount - live
        yield Posted(due.seat, due.kind, amount, player.wager + live, player.chips - amount, pot)


def gather(state: HandState) -> Iterator[Event]:
    """End a round: return what nobody matched, and put the wagers into the pots."""
    players = state.players.values()
    second, largest = sorted([player.wager for player in players])[-2:]
    if largest > second:  # P1
        bettor = next(player for player in players if player.wager == largest)
        yield UncalledReturned(
            bettor.seat, largest - second, second, bettor.chips + largest - second
        )

    totals = {player.seat: player.paid + player.wager for player in players}
    pots = layer_pots(state, totals)
    last = pots[-1]
    if len(pots) > 1 and len(last.contenders) == 1:
        owner = state.players[last.contenders[0]]
        if totals[owner.seat] - sorted(totals.values())[-2] == last.amount:  # P2: one contributor
            wager = max(0, owner.wager - last.amount)
            yield UncalledReturned(owner.seat, last.amount, wager, owner.chips + last.amount)
            pots = pots[:-1]
    yield RoundEnded(pots)


def gathered_pots(state: HandState) -> tuple[Pot, ...]:
    """The pots, without this round's wagers."""
    return layer_pots(state, {seat: player.paid for seat, player in state.players.items()})


def layer_pots(state: HandState, totals: dict[int, int]) -> tuple[Pot, ...]:
    """The main pot and the side pots, given what each seat has put in (P2, P3)."""
    contenders = [player.seat for player in state.live]
    tops = sorted({totals[seat] for seat in contenders})
    left = sum(totals.values()) + state.dead_money
    pots = []
    for top in tops[:-1]:
        above = sum([total - top for total in totals.values() if total > top])
        pots.append(Pot(left - above, tuple(contenders)))
        left = above
        contenders = [seat for seat in contenders if totals[seat] > top]
    return (*pots, Pot(left, tuple(contenders)))


def rake_of(state: HandState, pots: Sequence[Pot]) -> list[int]:
    """What each pot pays the house (C2)."""
    rake = state.rules.rake
    no_flop = len(state.live) == 1 and state.rounds == 1 and not state.boards[0]
    if not rake.basis_points or (no_flop and rake.no_flop_no_drop):
        return [0] * len(pots)
    shares = []
    room = rake.cap or state.pot
    for pot in pots:
        shares.append(min(room, pot.amount * rake.basis_points // 10_000))
        room -= shares[-1]
    return shares


def divide(amount: int, ways: int) -> list[int]:
    """Equal shares, with the odd chips one each to the first (P4, P5, C3)."""
    share, odd = divmod(amount, ways)
    return [share + 1] * odd + [share] * (ways - odd)


def award(
    state: HandState, pot: int, row: int, half: Half | None, amount: int, winners: Sequence[int]
) -> Iterator[Event]:
    """Share chips among winners, who come in the order in which they get odd chips."""
    run, board_number = divmod(row, state.board_count)
    for seat, share in zip(winners, divide(amount, len(winners)), strict=True):
        if share:
            stack = state.players[seat].chips + share
            yield PotAwarded(pot, run, half, seat, share, stack, board_number)


def end_uncontested(state: HandState) -> Iterator[Event]:
    """The last player who has neither folded nor mucked wins without showing (S1, S6)."""
    winners = [player.seat for player in state.live if not player.mucked]
    (rake,) = rake_of(state, gathered_pots(state))
    if rake:
        yield RakeTaken(0, rake)
    yield from award(state, 0, 0, None, state.pot, winners)
    yield hand_ended(state)


def hand_ended(state: HandState) -> HandEnded:
    stacks = [(seat, state.players[seat].chips) for seat, _ in state.setup.stacks]
    return HandEnded(tuple(stacks), state.rake)
