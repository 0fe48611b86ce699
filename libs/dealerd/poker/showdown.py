"""Who shows, and who wins what (S2, S3, P4-P6, C3)."""

from collections.abc import Collection, Iterator, Sequence
from typing import TypeAlias

from dealerd.poker.cards import UNKNOWN
from dealerd.poker.events import Event, Half, HandMucked, HandRanked, HandShown, Pot, RakeTaken
from dealerd.poker.hand_state import HandState
from dealerd.poker.openers import ace_low_order
from dealerd.poker.pots import award, divide, gathered_pots, hand_ended, rake_of
from dealerd.poker.ranking import RankedHand, Ranking, best_hand
from dealerd.poker.refusals import WrongCards
from dealerd.poker.running_phase import Events, Progress, RunningPhase
from dealerd.poker.waits import HandToRank, RanksWanted

_Contests: TypeAlias = dict[tuple[int, Half], dict[int, RankedHand]]
"""For each row of `Hand.boards` and each half, the hand of every seat that makes one."""


def rank_hands(wanted: RanksWanted) -> list[RankedHand | None]:
    """Answer `RanksWanted` with the ranking library."""
    return [best_hand(hand.ranking, hand.hole, hand.board) for hand in wanted.hands]


def _halves(state: HandState) -> list[tuple[Half, Ranking]]:
    showdown = state.rules.showdown
    halves = ((Half.HIGH, showdown.high), (Half.LOW, showdown.low))
    return [(half, ranking) for half, ranking in halves if ranking is not None]


class AwaitingRanks(RunningPhase):
    def __init__(self, state: HandState) -> None:
        self._state = state

    def proceed(self) -> Progress:
        state = self._state
        hands = []
        for row, cards in enumerate(state.boards):
            run, number = divmod(row, state.board_count)
            board = tuple(cards)
            hands += [
                HandToRank(player.seat, run, half, ranking, tuple(player.cards), board, number)
                for half, ranking in _halves(state)
                for player in state.live
                if not player.mucked
            ]
        return RanksWanted(tuple(hands))


def settle(
    state: HandState,
    wanted: RanksWanted,
    ranked: Sequence[RankedHand | None],
    show: Collection[int],
) -> Events:
    """The events from the first hand shown to the end. `show` are the seats that never muck."""
    if len(ranked) != len(wanted.hands):
        raise WrongCards("S3", f"{len(wanted.hands)} ranks are wanted, not {len(ranked)}")
    contests: _Contests = {}
    for hand, best in zip(wanted.hands, ranked, strict=True):
        contest = contests.setdefault((hand.run + hand.board_number, hand.half), {})
        if best is not None:
            contest[hand.seat] = best
        elif hand.half is wanted.hands[0].half:
            raise WrongCards("S3", f"seat {hand.seat} must have a {hand.half} hand")
    return _showdown(state, contests, show)


def _showdown(state: HandState, contests: _Contests, show: Collection[int]) -> Iterator[Event]:
    pots = gathered_pots(state)
    for player in state.live_from(state.first_to_show):
        seat = player.seat
        if player.mucked:  # S6
            continue
        if not player.shown:
            shows = state.rules.show_all or seat in show  # S5
            if not shows and not _leads(state, seat, pots, contests):
                yield HandMucked(seat)
                continue
            yield HandShown(seat, tuple(player.cards))
        for (row, half), contest in contests.items():
            if best := contest.get(seat):
                run, number = divmod(row, state.board_count)
                yield HandRanked(seat, run, half, best.cards, best.description, number)

    rakes = rake_of(state, pots)
    for number, rake in enumerate(rakes):
        if rake:
            yield RakeTaken(number, rake)
    for number, pot in enumerate(pots):
        for row, amount in enumerate(divide(pot.amount - rakes[number], len(state.boards))):
            claims = _winners(state, pot, row, contests)
            for (half, winners), share in zip(claims, divide(amount, len(claims)), strict=True):
                yield from award(state, number, row, half, share, winners)
    yield hand_ended(state)


def _leads(state: HandState, seat: int, pots: Sequence[Pot], contests: _Contests) -> bool:
    """Whether the hand beats or ties all those shown so far, for some pot or half (S3)."""
    for pot in pots:
        if seat not in pot.contenders:
            continue
        shown = [other for other in pot.contenders if state.players[other].shown]
        for contest in contests.values():
            to_beat = [contest[other].strength for other in shown if other in contest]
            if seat in contest and (not to_beat or contest[seat].strength >= max(to_beat)):
                return True
    return False


def _winners(
    state: HandState, pot: Pot, row: int, contests: _Contests
) -> list[tuple[Half, list[int]]]:
    """Each half that somebody claims, high first, with its winners in odd-chip order (P4, P5)."""
    claims = []
    for (contest_row, half), contest in contests.items():
        strengths = {seat: contest[seat].strength for seat in pot.contenders if seat in contest}
        if contest_row != row or not strengths:
            continue
        best = max(strengths.values())
        winners = [seat for seat, strength in strengths.items() if strength == best]
        if state.rules.stud:
            winners.sort(key=lambda seat: _odd_chip_order(state, seat, half))
        claims.append((half, winners))
    return claims


def _odd_chip_order(state: HandState, seat: int, half: Half) -> int:
    cards = [card for card in state.players[seat].cards if card != UNKNOWN]
    if half is Half.HIGH:
        return -max(cards, default=0)
    return min(map(ace_low_order, cards), default=0)
