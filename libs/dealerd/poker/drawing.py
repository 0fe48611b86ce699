"""A draw round (D2-D5, V4)."""

from collections import deque

from dealerd.poker.actions import Action
from dealerd.poker.cards import RANKS, UNKNOWN, rank_of
from dealerd.poker.events import Burned, CardsDealt, Drew, Event, ReshuffleCause
from dealerd.poker.hand_state import HandState, PlayerState
from dealerd.poker.phases import Draw, DrawLimit
from dealerd.poker.prompts import chosen_cards
from dealerd.poker.running_phase import Events, Progress, RunningPhase
from dealerd.poker.waits import (
    TO_BURN,
    ActionsWanted,
    CardChoice,
    CardsWanted,
    Prompt,
    PromptKind,
    ReshuffleWanted,
)


class Drawing(RunningPhase):
    def __init__(self, state: HandState, phase: Draw) -> None:
        self._state = state
        self._phase = phase
        self._turns = deque(state.live)
        self._burn_due = state.stub_size > 0
        self._drawer = self._discarded = self._owed = 0

    def proceed(self) -> Progress:
        state = self._state
        if self._burn_due:
            return CardsWanted(state.deck, state.position, (TO_BURN,))
        if self._owed and state.stub_size:
            takers = (self._drawer,) * min(self._owed, state.stub_size)
            return CardsWanted(state.deck, state.position, takers)
        if self._owed:  # D5
            others = tuple(sorted(state.muck[: -self._discarded]))
            return ReshuffleWanted(ReshuffleCause.DRAW, state.deck + 1, others)
        if not self._turns:
            return None
        player = self._turns[0]
        return ActionsWanted((Prompt(player.seat, PromptKind.DRAW, cards=self._choice(player)),))

    def _choice(self, player: PlayerState) -> CardChoice:
        held, fewest = tuple(player.cards), self._phase.forfeit
        match self._phase.limit:
            case DrawLimit.ANY:
                return CardChoice(held, fewest, len(held))
            case DrawLimit.THREE | DrawLimit.FOUR as limit:
                return CardChoice(held, fewest, int(limit))
            case DrawLimit.THREE_OR_ACE:
                ranks = "A"
            case DrawLimit.THREE_OR_ACE_OR_WILD:
                showdown = self._state.rules.showdown
                ranks = "A" + "".join(half.wild for half in (showdown.high, showdown.low) if half)
        keepers = tuple(card for card in held if card == UNKNOWN or RANKS[rank_of(card)] in ranks)
        return CardChoice(held, fewest, 4 if keepers else 3, keepers)

    def judge(self, prompt: Prompt, action: Action) -> Events:
        rule = "V4" if self._phase.forfeit else "D4"
        return (Drew(prompt.seat, chosen_cards(prompt, action, rule)),)

    def note(self, event: Event) -> None:
        match event:
            case Burned():
                self._burn_due = False
            case Drew():
                self._drawer = self._turns.popleft().seat
                self._discarded = len(event.cards)
                self._owed = len(event.cards) - self._phase.forfeit
            case CardsDealt():
                self._owed -= len(event.cards)
