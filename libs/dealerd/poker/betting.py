"""A betting round: whose turn it is, and what they may do (B2-B5, U1, V3)."""

from collections import deque
from typing import Final

from dealerd.poker.actions import Action, BringIn, Call, Check, Fold, RaiseTo
from dealerd.poker.cards import UNKNOWN
from dealerd.poker.events import Acted, Event, Move, ReshuffleCause, Reshuffled, RoundEnded
from dealerd.poker.hand_state import LIVE_POSTS, HandState, PlayerState
from dealerd.poker.limits import sizing_for
from dealerd.poker.phases import Bet, Opener
from dealerd.poker.pots import gather
from dealerd.poker.prompts import not_offered, wrong_amount
from dealerd.poker.ranking import has_jacks_or_better
from dealerd.poker.refusals import RuleRefusal
from dealerd.poker.running_phase import Events, Progress, RunningPhase
from dealerd.poker.waits import ActionsWanted, Prompt, PromptKind, RaiseRange, ReshuffleWanted

# Looking a member up on its enum costs more than the rest of a check or a call.
_FOLD: Final = Move.FOLD
_CHECK: Final = Move.CHECK
_CALL: Final = Move.CALL
_TO_BET: Final = PromptKind.BET


def anyone_can_act(state: HandState) -> bool:
    """Whether a round that began now would give anybody a turn (B4, B5)."""
    active = [player for player in state.live if player.stack]
    if len(active) == 1:
        return any(player.wager > active[0].wager for player in state.live)
    return bool(active)


class Betting(RunningPhase):
    def __init__(self, state: HandState, phase: Bet, opener: int) -> None:
        first_round = state.rounds == 1
        blind = bring_in = 0
        if first_round and phase.opener is Opener.UPCARDS:
            bring_in = state.rules.bring_in
        elif first_round and not state.redeals:
            posts = [post.amount for post in state.setup.posts if post.kind in LIVE_POSTS]
            blind = max(posts, default=0)

        self._state = state
        self._high = blind or bring_in
        self._turns = deque([player for player in state.live_from(opener) if player.stack])
        self._active = len(self._turns)
        self._sizing = sizing_for(state, phase, blind, bring_in > 0, self._active)
        self._marks: dict[int, int] = {}
        self._unopened = not blind
        self._bring_in_due = bring_in > 0 and state.players[opener].stack > 0
        self._needs_jacks = state.redeals < phase.jacks_to_open  # A blind does not open (V10).
        self._ended = False

    def proceed(self) -> Progress:
        state = self._state
        if self._ended:
            if self._needs_jacks and self._active > 1:  # V3
                return ReshuffleWanted(ReshuffleCause.REDEAL, state.deck + 1, state.rules.deck)
            return None
        if not self._turns or len(state.live) == 1:
            return gather(state)

        player = self._turns[0]
        if self._bring_in_due:
            return ActionsWanted((self._bring_in_prompt(player),))
        high = self._high
        if self._active == 1:  # B4
            high = max([other.wager for other in state.live])
            if high == player.wager:
                return gather(state)
        owed = high - player.wager
        call = owed if owed < player.stack else player.stack
        prompt = Prompt(player.seat, _TO_BET, True, not owed, call, self._raise_range(player))
        return ActionsWanted((prompt,))

    def _bring_in_prompt(self, player: PlayerState) -> Prompt:
        return Prompt(
            player.seat,
            PromptKind.BRING_IN,
            raise_to=self._raise_range(player),
            bring_in=min(self._high, player.stack),
        )

    def _raise_range(self, player: PlayerState) -> RaiseRange | None:
        high = self._high
        if player.wager + player.stack <= high or not self._could_be_called(player):
            return None
        if self._needs_jacks and not _may_open(player):
            return None
        return self._sizing.raise_range(player, high, self._marks.get(player.seat), self._unopened)

    def _could_be_called(self, player: PlayerState) -> bool:
        for other in self._state.live:
            if other.wager + other.stack > self._high and other is not player:  # B4
                return True
        return False

    def judge(self, prompt: Prompt, action: Action) -> Events:
        player = self._turns[0]
        if type(action) is Call and prompt.call:
            move, amount = _CALL, prompt.call
        elif type(action) is Check and prompt.check:
            move, amount = _CHECK, 0
        elif type(action) is Fold and prompt.fold:
            move, amount = _FOLD, 0
        elif type(action) is RaiseTo:
            legal, total = prompt.raise_to, action.raise_to
            if legal is None or not _allows(legal, total):
                raise self._bad_raise(prompt, player, total)
            move = Move.BET if legal.opens else Move.RAISE
            amount = total - player.wager
        elif type(action) is BringIn and prompt.bring_in:
            move, amount = Move.BRING_IN, prompt.bring_in
        else:
            raise not_offered(prompt, "U1" if self._bring_in_due else "B2")
        left = player.stack + player.kept - amount
        return (Acted(player.seat, move, amount, player.wager + amount, left),)

    def _bad_raise(self, prompt: Prompt, player: PlayerState, total: int) -> RuleRefusal:
        legal, mark = prompt.raise_to, self._marks.get(player.seat)
        if legal is not None:
            rule = self._sizing.rule_against(mark, type(total) is int and total > legal.largest)
            return wrong_amount(player.seat, legal, rule)
        if player.wager + player.stack <= self._high:
            return not_offered(prompt, "B2")
        if not self._could_be_called(player):
            return not_offered(prompt, "B4")
        if self._needs_jacks:
            return not_offered(prompt, "V3")
        return not_offered(prompt, self._sizing.rule_against(mark, too_much=False))

    def note(self, event: Event) -> None:
        if type(event) is Acted:
            self._turns.popleft()
            self._bring_in_due = False
            if event.wager > self._high:
                self._lift(event.seat, event.wager)
            if event.move is _FOLD or not self._state.players[event.seat].stack:
                self._active -= 1
            self._marks[event.seat] = self._sizing.mark
        elif type(event) is RoundEnded:
            self._ended = True
        elif type(event) is Reshuffled:
            self._needs_jacks = False

    def _lift(self, seat: int, wager: int) -> None:
        state = self._state
        self._sizing.lift(self._high, wager, self._active)
        self._high = wager
        self._unopened = self._needs_jacks = False
        self._turns = deque([player for player in state.live_from(seat)[1:] if player.stack])
        state.first_to_show = seat  # S2
        if state.rounds == 1 and not state.first_bettor:  # V2
            state.first_bettor = seat


def _allows(legal: RaiseRange, total: int) -> bool:
    if type(total) is not int:  # G1: a fraction would make chips that are not whole.
        return False
    if legal.fixed:
        return total in (legal.smallest, legal.largest)
    return legal.smallest <= total <= legal.largest


def _may_open(player: PlayerState) -> bool:
    return UNKNOWN in player.cards or has_jacks_or_better(player.cards)
