"""A showdown at which each player in turn shows or mucks (S6)."""

from collections.abc import Iterable, Sequence

from dealerd.poker.actions import Action, Agree, Decline, Muck
from dealerd.poker.cards import UNKNOWN, Card
from dealerd.poker.events import HandMucked, HandShown
from dealerd.poker.hand_state import HandState, PlayerState
from dealerd.poker.phases import Showdown
from dealerd.poker.pots import end_uncontested
from dealerd.poker.prompts import not_offered
from dealerd.poker.ranking import best_hand
from dealerd.poker.running_phase import Events, Progress
from dealerd.poker.showdown import AwaitingRanks
from dealerd.poker.waits import ActionsWanted, Prompt, PromptKind


def shows_in_turn(state: HandState) -> bool:
    """An all-in has turned every hand up (S4), so players who are asked contest a single pot."""
    return state.rules.show_in_turn and not all(all(player.up) for player in state.live)


class ShowingInTurn(AwaitingRanks):
    """Who is asked, and what they are offered, never depends on a card."""

    def proceed(self) -> Progress:
        state = self._state
        claimants = [each for each in state.live_from(state.first_to_show) if not each.mucked]
        if len(claimants) == 1 and not claimants[0].shown:
            return end_uncontested(state)
        for player in claimants:
            if not player.shown:
                prompt = Prompt(player.seat, PromptKind.SHOW, agree=True, decline=True, muck=True)
                return ActionsWanted((prompt,))
        return super().proceed()

    def judge(self, prompt: Prompt, action: Action) -> Events:
        state = self._state
        player = state.players[prompt.seat]
        if not isinstance(action, Agree | Decline | Muck):
            raise not_offered(prompt, "S6")
        if isinstance(action, Muck) or (
            isinstance(action, Decline)
            and is_beaten(player, state.live, state.rules.showdown, state.boards)
        ):
            return (HandMucked(player.seat),)
        return (HandShown(player.seat, tuple(player.cards)),)


def is_beaten(
    player: PlayerState,
    players: Iterable[PlayerState],
    showdown: Showdown,
    boards: Iterable[Sequence[Card]],
) -> bool:
    """Whether the hands shown so far leave this one no share. Unknown cards count as beaten."""
    if UNKNOWN in player.cards:
        return True
    shown = [other.cards for other in players if other.shown and UNKNOWN not in other.cards]
    for board in boards:
        for ranking in filter(None, (showdown.high, showdown.low)):
            own = best_hand(ranking, player.cards, board)
            rivals = [best_hand(ranking, cards, board) for cards in shown]
            if own and all(own.strength >= rival.strength for rival in rivals if rival):
                return False
    return True
