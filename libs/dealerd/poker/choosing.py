"""The phases in which everyone chooses at once: discards, passes and exposures (D6, V6)."""

from typing import Final

from dealerd.poker.actions import Action
from dealerd.poker.cards import Cards
from dealerd.poker.events import CardsChosen, CardsDiscarded, CardsExposed, CardsPassed, Event
from dealerd.poker.hand_state import HandState, PlayerState
from dealerd.poker.phases import Discard, Expose, Pass
from dealerd.poker.prompts import chosen_cards
from dealerd.poker.running_phase import Events, Progress, RunningPhase
from dealerd.poker.waits import ActionsWanted, CardChoice, Prompt, PromptKind

_KINDS: Final = {Discard: PromptKind.DISCARD, Pass: PromptKind.PASS, Expose: PromptKind.EXPOSE}


class Choosing(RunningPhase):
    def __init__(self, state: HandState, phase: Discard | Pass | Expose) -> None:
        self._live = state.live
        self._phase = phase
        self._chosen: dict[int, Cards] = {}
        self._done = False

    def proceed(self) -> Progress:
        if self._done:
            return None
        undecided = [player for player in self._live if player.seat not in self._chosen]
        if undecided:
            return ActionsWanted(tuple(map(self._prompt, undecided)))
        seats = [player.seat for player in self._live]
        return list(map(self._outcome, seats, seats[1:] + seats[:1]))

    def _prompt(self, player: PlayerState) -> Prompt:
        down = tuple(card for card, up in zip(player.cards, player.up, strict=True) if not up)
        choice = CardChoice(down, self._phase.count, self._phase.count)
        return Prompt(player.seat, _KINDS[type(self._phase)], cards=choice)

    def _outcome(self, seat: int, left: int) -> Event:
        cards = self._chosen[seat]
        match self._phase:
            case Discard():
                return CardsDiscarded(seat, cards)
            case Pass():
                return CardsPassed(seat, left, cards)
            case Expose():
                return CardsExposed(seat, cards)

    def judge(self, prompt: Prompt, action: Action) -> Events:
        return (CardsChosen(prompt.seat, chosen_cards(prompt, action, "D6")),)

    def note(self, event: Event) -> None:
        if isinstance(event, CardsChosen):
            self._chosen[event.seat] = event.cards
        else:
            self._done = True
