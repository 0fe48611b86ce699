"""What online sites allow and the house rules do not. Only a replay takes these steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Final

from dealerd.poker import Hand, Limit, actions
from dealerd.poker.events import (
    Acted,
    Burned,
    Event,
    Move,
    PhaseKind,
    PhaseStarted,
    Posted,
    PostKind,
    RoundEnded,
    UncalledReturned,
)
from dealerd.poker.hand_state import EFFECTS, PlayerState
from dealerd.poker.phases import Bet, BigBet
from dealerd.poker.pots import end_uncontested
from dealerd.poker.refusals import IllegalAction, OutOfTurn, WrongAmount
from dealerd.poker.waits import ActionsWanted, Prompt

_MOST_RAKE: Final = Decimal("0.1")
_BLINDS: Final = (PostKind.BIG_BLIND, PostKind.STRADDLE)


@dataclass(frozen=True, slots=True)
class Departure:
    """A step that a site allows, and the number of the house rule that does not."""

    rule: str
    text: str


class SiteHand(Hand):
    """A hand that can also be told of an action that it would refuse."""

    def force_raise(self, player: PlayerState, total: int) -> list[Event]:
        amount = total - player.wager
        return self._play([Acted(player.seat, Move.RAISE, amount, total, player.chips - amount)])

    def force_fold(self, player: PlayerState, phase: PhaseStarted) -> list[Event]:
        """Of an all-in player. It uses up nobody's turn, and a phase just begun starts again."""
        EFFECTS[Acted](self._state, Acted(player.seat, Move.FOLD, 0, player.wager, player.kept))
        if phase.kind is PhaseKind.BET:
            return self._play([])
        if len(self._state.live) > 1:
            return self._play([phase])
        return self._play(end_uncontested(self._state))


class SiteRules:
    """Follows a hand's betting, and judges the actions that the engine has no place for."""

    def __init__(self, hand: SiteHand, *, allowed: bool) -> None:
        self.departures: list[Departure] = []
        self._stacks = dict(hand.setup.stacks)
        self._hand = hand
        self._allowed = allowed
        self._phase = PhaseStarted(0, PhaseKind.DEAL)
        self._first_round = True
        self._round_is_over = False
        self._bet = Bet()
        self._last_seat = 0
        self._passed: set[int] = set()
        """The seats that the turn has come to, or gone by, in this hand."""
        self._wagers: dict[int, int] = {}
        self._faced: dict[int, int] = {}
        """For each seat that has acted in this round, the highest wager as they left it."""
        self._short_all_in = False
        self._completed = False
        self._raised_as_here = False

    def note(self, events: Sequence[Event]) -> None:
        for event in events:
            opens = type(event) is PhaseStarted and event.kind is PhaseKind.BET
            if self._round_is_over and (opens or type(event) is Burned):
                self._wagers, self._faced = {}, {}
                self._first_round = self._round_is_over = False
                self._short_all_in = self._completed = self._raised_as_here = False

            if type(event) is PhaseStarted:
                self._phase = event
                if opens:
                    self._open_round(event)
            elif isinstance(event, Posted | UncalledReturned):
                self._wagers[event.seat] = event.wager
            elif type(event) is Acted:
                all_in = event.stack == self._hand.setup.rules.kept_of(self._stacks[event.seat])
                self._short_all_in |= all_in and event.wager > self._high
                self._wagers[event.seat] = event.wager
                self._faced[event.seat] = self._high
                self._move_turn_to(event.seat)
            elif type(event) is RoundEnded:
                self._round_is_over = True

    def is_idle_raise(self, seat: int, total: int) -> bool:
        """Whether the last player with chips may have raised, in the turn that B4 took away."""
        player = self._hand.players[seat]
        wager = self._wagers.get(seat, 0)
        had_no_turn = self._round_is_over and seat not in self._faced
        return had_no_turn and wager < total <= min(wager + player.stack, self._limit(wager))

    def raise_to(self, prompt: Prompt, total: int) -> list[Event]:
        """Play a recorded raise. Raises `RuleRefusal`."""
        hand, seat = self._hand, prompt.seat
        player = hand.players[seat]
        others = [p for p in hand.players.values() if p is not player and not p.folded]
        most_called = max(other.wager + other.stack for other in others)
        high = max(self._high, player.wager + prompt.call, prompt.bring_in)
        largest = min(player.wager + player.stack, self._limit(player.wager))

        if prompt.raise_to is None and most_called <= high < total <= largest:
            # Nobody can call the excess, so it comes back at once.
            return hand.act(seat, _least_stay(prompt))
        if prompt.raise_to and most_called <= total < prompt.raise_to.smallest:
            # A raise just big enough to put all others all-in has the result of a full one.
            return hand.act(seat, actions.RaiseTo(prompt.raise_to.smallest))
        if self._short_all_in and hand.setup.rules.limit is Limit.FIXED_LIMIT:
            return self._raise_over_short_all_in(prompt, player, total)
        return hand.act(seat, actions.RaiseTo(total))

    def fold_without_turn(self, seat: int) -> list[Event]:
        """Play the fold of a player who has no chips or no cards. Raises `RuleRefusal`."""
        player = self._hand.players[seat]
        if player.folded:
            raise OutOfTurn("B2", f"seat {seat} has already folded")
        if seat in self._passed or not self._first_round or not self._turn_has_come(seat):
            raise IllegalAction("G6", f"seat {seat} is all-in, and an all-in hand stays live")
        self._depart("G6", f"p{seat} is folded while all-in on a forced bet, but stays live here")
        self._move_turn_to(seat)
        return self._hand.force_fold(player, self._phase)

    def _open_round(self, event: PhaseStarted) -> None:
        """The engine's opener has chips, but a site starts left of the blinds in any case."""
        setup = self._hand.setup
        bet = setup.rules.phases[event.index]
        assert isinstance(bet, Bet)
        self._bet = bet
        blinds = [post.seat for post in setup.posts if post.kind in _BLINDS]
        self._last_seat = blinds[-1] if blinds else event.opener - 1

    def _move_turn_to(self, seat: int) -> None:
        reached = self._seats_to(seat)
        self._passed.update(each for each in self._hand.players if self._seats_to(each) <= reached)
        self._last_seat = seat

    def _seats_to(self, seat: int) -> int:
        """How many sit between the last to act and this seat."""
        return (seat - self._last_seat - 1) % len(self._hand.players)

    @property
    def _high(self) -> int:
        return max(self._wagers.values(), default=0)

    def _depart(self, rule: str, text: str) -> None:
        if not self._allowed:
            raise IllegalAction(rule, text)
        self.departures.append(Departure(rule, text))

    def _limit(self, wager: int) -> int:
        """No raise from this wager can be larger, whatever the stack."""
        hand, rules = self._hand, self._hand.setup.rules
        high = max(self._high, rules.big_blind * self._first_round)
        chips = sum(stack for _, stack in hand.setup.stacks)
        if rules.limit is Limit.FIXED_LIMIT:
            may_be_big = self._bet.big or self._bet.big_option in (BigBet.PAIR, BigBet.ALWAYS)
            return high + (rules.big_bet if may_be_big else rules.small_bet)
        if rules.limit is Limit.POT_LIMIT:
            pot = chips - sum(player.chips for player in hand.players.values())
            return 2 * high - wager + max(pot, rules.small_blind + rules.big_blind)
        return chips

    def _turn_has_come(self, seat: int) -> bool:
        """Whether nobody who has yet to act sits between the last to act and this seat."""
        waiting = self._hand.waiting
        if self._round_is_over:
            return True
        if not isinstance(waiting, ActionsWanted):
            return False
        return self._seats_to(seat) < self._seats_to(waiting.prompts[0].seat)

    def _raise_over_short_all_in(
        self, prompt: Prompt, player: PlayerState, total: int
    ) -> list[Event]:
        """A site raises to the next whole bet, and half a bet reopens the betting."""
        rules, seat = self._hand.setup.rules, player.seat
        unit = rules.big_bet if self._bet.big else rules.small_bet
        bring_in = rules.bring_in * self._first_round

        def bets_in(wager: int) -> int:
            return 0 if wager <= bring_in else (2 * wager + unit) // (2 * unit)

        high = self._high
        whole = min((high // unit + 1) * unit, player.wager + player.stack)
        reopened = seat not in self._faced or bets_in(high) > bets_in(self._faced[seat])
        site_allows = reopened and high < total == whole and not self._raised_as_here
        legal = prompt.raise_to
        house_allows = legal is not None and total in (legal.smallest, legal.largest)
        if self._completed and not site_allows:
            may = f"may raise to {whole}" if reopened and whole > high else "may not raise"
            raise WrongAmount("B10", f"seat {seat} {may}")
        if house_allows or not site_allows:
            self._raised_as_here |= not site_allows
            return self._hand.act(seat, actions.RaiseTo(total))

        here = "here a raise adds a full bet to it" if legal else "here they may not raise"
        rule = "U2" if bring_in and high < unit else "B11"
        self._depart(rule, f"p{seat} completes a short all-in to a whole bet, but {here}")
        self._completed = True
        return self._hand.force_raise(player, total)


def _least_stay(prompt: Prompt) -> actions.Action:
    if prompt.bring_in:
        return actions.BringIn()
    return actions.Call() if prompt.call else actions.Check()


def likely_rake(
    played: Sequence[Decimal], recorded: Sequence[Decimal], won: Sequence[Decimal], chip: Decimal
) -> Decimal | None:
    """What is missing from the recorded stacks, if winners alone lack it, and it is little."""
    gaps = [ours - theirs for ours, theirs in zip(played, recorded, strict=True)]
    from_winners = all(0 <= gap <= share for gap, share in zip(gaps, won, strict=True))
    rake = sum(gaps, Decimal(0))
    return rake if from_winners and 0 < rake <= max(chip, sum(won) * _MOST_RAKE) else None
