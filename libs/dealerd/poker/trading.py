"""Players swap unseen cards (V5)."""

from collections import deque

from dealerd.poker.actions import Action, Decline
from dealerd.poker.events import CardsSwapped, Event, TradeDeclined, TradeOffered
from dealerd.poker.hand_state import HandState, PlayerState
from dealerd.poker.phases import Trade
from dealerd.poker.prompts import chosen_cards
from dealerd.poker.running_phase import Events, Progress, RunningPhase
from dealerd.poker.waits import ActionsWanted, CardChoice, Prompt, PromptKind


class Trading(RunningPhase):
    def __init__(self, state: HandState, phase: Trade) -> None:
        self._state = state
        self._laps_left = phase.laps
        self._offerers = deque(state.live)
        self._swapped = False
        self._offer: TradeOffered | None = None
        self._to_ask: deque[PlayerState] = deque()

    def proceed(self) -> Progress:
        if self._offer is not None:
            player, count = self._to_ask[0], len(self._offer.cards)
            kind, offered_by = PromptKind.TRADE_REPLY, self._offer.seat
            choice = CardChoice(tuple(player.cards), count, count)
        elif self._offerers:
            player = self._offerers[0]
            kind, offered_by = PromptKind.TRADE_OFFER, 0
            choice = CardChoice(tuple(player.cards), 1, len(player.cards))
        else:
            return None
        prompt = Prompt(player.seat, kind, cards=choice, decline=True, offered_by=offered_by)
        return ActionsWanted((prompt,))

    def judge(self, prompt: Prompt, action: Action) -> Events:
        if isinstance(action, Decline):
            return (TradeDeclined(prompt.seat, prompt.offered_by),)
        cards = chosen_cards(prompt, action, "V5")
        if self._offer is None:
            return (TradeOffered(prompt.seat, cards),)
        return (CardsSwapped(prompt.seat, self._offer.seat, cards, self._offer.cards),)

    def note(self, event: Event) -> None:
        match event:
            case TradeOffered():
                self._offer = event
                self._to_ask = deque(self._state.live_from(event.seat)[1:])
            case TradeDeclined() if event.offered_by and len(self._to_ask) > 1:
                self._to_ask.popleft()
            case TradeDeclined():
                self._end_turn()
            case CardsSwapped():
                self._swapped = True
                self._end_turn()

    def _end_turn(self) -> None:
        self._offer = None
        self._offerers.popleft()
        if not self._offerers and self._swapped and self._laps_left > 1:
            self._laps_left -= 1
            self._swapped = False
            self._offerers.extend(self._state.live)
