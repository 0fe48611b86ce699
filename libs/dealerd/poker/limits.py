"""How much may be bet: no-limit and pot-limit (B6-B9), and fixed limit (B10-B12, U2, U4)."""

from abc import ABC, abstractmethod

from dealerd.poker.cards import rank_of
from dealerd.poker.events import PostKind
from dealerd.poker.hand_state import HandState, PlayerState
from dealerd.poker.openers import known_upcards
from dealerd.poker.phases import Bet, BigBet
from dealerd.poker.rules import Limit
from dealerd.poker.waits import RaiseRange


class Sizing(ABC):
    """The sizes of one round's bets."""

    mark: int
    """Grows with the betting. What it was at a player's last action says if they may raise."""

    @abstractmethod
    def raise_range(
        self, player: PlayerState, high: int, mark: int | None, opens: bool
    ) -> RaiseRange | None:
        """What a player who can beat `high` may raise to. `mark` is None if they have not acted."""

    @abstractmethod
    def lift(self, high: int, wager: int, active: int) -> None:
        """Note a bet or raise from `high` to `wager`, made while `active` players had chips."""

    @abstractmethod
    def rule_against(self, mark: int | None, too_much: bool) -> str:
        """The rule that a refused bet or raise breaks."""


class NoLimit(Sizing):
    def __init__(self, state: HandState, blind: int) -> None:
        self._step = max(blind, state.rules.min_bet or state.rules.big_blind)  # B6, F9
        self.mark = blind

    def raise_range(
        self, player: PlayerState, high: int, mark: int | None, opens: bool
    ) -> RaiseRange | None:
        if mark is not None and high - mark < self._step:  # B8
            return None
        all_in = player.wager + player.stack
        smallest = high + self._step
        return RaiseRange(smallest if smallest < all_in else all_in, all_in, opens, False)  # B7

    def lift(self, high: int, wager: int, active: int) -> None:
        self._step = max(self._step, wager - high)
        self.mark = wager

    def rule_against(self, mark: int | None, too_much: bool) -> str:
        if mark is not None and self.mark - mark < self._step:
            return "B8"
        return "B9" if too_much else "B6"


class PotLimit(NoLimit):
    def __init__(self, state: HandState, blind: int) -> None:
        super().__init__(state, blind)
        self._state = state
        self._unposted = _unposted_blinds(state) if blind else 0

    def raise_range(
        self, player: PlayerState, high: int, mark: int | None, opens: bool
    ) -> RaiseRange | None:
        legal = super().raise_range(player, high, mark, opens)
        if legal is None:
            return None
        wagers = sum([other.wager for other in self._state.players.values()])
        pot_raise = high + self._state.pot + wagers + self._unposted + high - player.wager  # B9
        largest = max(legal.smallest, min(legal.largest, pot_raise))
        return RaiseRange(legal.smallest, largest, opens, False)


def _unposted_blinds(state: HandState) -> int:
    """A short or missing blind counts as fully posted (B9)."""
    blinds = (PostKind.SMALL_BLIND, PostKind.BIG_BLIND)
    posted = sum(
        state.players[post.seat].wager for post in state.setup.posts if post.kind in blinds
    )
    return max(0, state.rules.small_blind + state.rules.big_blind - posted)


class FixedLimit(Sizing):
    """Here `mark` is the number of counted wagers."""

    def __init__(
        self, state: HandState, phase: Bet, blind: int, bring_in: bool, active: int
    ) -> None:
        rules = state.rules
        self._unit = rules.big_bet if phase.big else rules.small_bet
        self._largest_unit = rules.big_bet if _big_bet_allowed(state, phase) else self._unit
        self._level = blind
        self._incomplete = bring_in
        self._cap = rules.cap
        self._uncaps = rules.uncap_heads_up and (state.setup.last_two or not rules.tournament)
        self._capped = False
        self.mark = 0
        if blind:
            self._count(active)

    def raise_range(
        self, player: PlayerState, high: int, mark: int | None, opens: bool
    ) -> RaiseRange | None:
        if self._capped or mark == self.mark:  # B12, B11
            return None
        all_in = player.wager + player.stack
        smallest = min(all_in, self._level + self._unit)
        return RaiseRange(smallest, min(all_in, self._level + self._largest_unit), opens, True)

    def lift(self, high: int, wager: int, active: int) -> None:
        excess = wager - self._level
        if excess < self._unit and (self._incomplete or 2 * excess < self._unit):  # U2, B11
            return
        if excess == self._largest_unit:  # U4
            self._unit = excess
        self._level = wager
        self._incomplete = False
        self._count(active)

    def rule_against(self, mark: int | None, too_much: bool) -> str:
        if self._capped:
            return "B12"
        return "B11" if mark == self.mark else "B10"

    def _count(self, active: int) -> None:
        self.mark += 1
        self._capped = 0 < self._cap <= self.mark and not (self._uncaps and active <= 2)


def _big_bet_allowed(state: HandState, phase: Bet) -> bool:
    if phase.big_option is not BigBet.PAIR:
        return phase.big_option is BigBet.ALWAYS
    showing = [known_upcards(player) for player in state.live]
    return any(len(set(map(rank_of, cards))) < len(cards) for cards in showing)


def sizing_for(state: HandState, phase: Bet, blind: int, bring_in: bool, active: int) -> Sizing:
    """The sizing of a round that starts with a full `blind` to match, or with a bring-in."""
    if state.rules.limit is Limit.NO_LIMIT:
        return NoLimit(state, blind)
    if state.rules.limit is Limit.POT_LIMIT:
        return PotLimit(state, blind)
    return FixedLimit(state, phase, blind, bring_in, active)
