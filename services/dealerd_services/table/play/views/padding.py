"""How much room each secret part of an update takes in storage, whatever the secret is.

A part is measured as its longest twin: the one that holds the longest of all the secrets that
look the same from outside. A card's name always has two letters, and its slot follows from the
cuts, so most cards need no twin.
"""

from collections.abc import Mapping, Set
from typing import Final

from dealerd.api.v1.deal_pb2 import Opening
from dealerd.api.v1.events_pb2 import Card
from dealerd.api.v1.prompts_pb2 import AdvanceAction, RaiseRange
from dealerd.api.v1.tables_pb2 import Preferences
from dealerd.api.v1.updates_pb2 import PrivateUpdate
from dealerd.fairness.decks import SALT_BYTES
from dealerd.runtime.checks import MAX_AMOUNT
from dealerd_services.table.play.live_hand import LiveHand

_LONGEST_RAISE: Final = RaiseRange(
    min=MAX_AMOUNT, max=MAX_AMOUNT, only=[MAX_AMOUNT, MAX_AMOUNT], opens=True
)
_LONGEST_CHOICE: Final = AdvanceAction(call=MAX_AMOUNT)
_LONGEST_PREFERENCES: Final = Preferences(
    wait_for_big_blind=True,
    straddle=True,
    always_show=True,
    top_up_to=MAX_AMOUNT,
    button_straddle=True,
    restraddle_up_to=MAX_AMOUNT,
)
_LONGEST_OPENING: Final = Card(
    name="As", opening=Opening(deck=255, slot=51, salt=bytes(SALT_BYTES))
)


def padded_sizes(
    parts: Mapping[str, PrivateUpdate], secret: Set[str], hand: LiveHand | None, sequence: int
) -> dict[str, int]:
    """For each player whose part is `secret`, or might have been: its size without their id."""
    twins = {player_id: _twin(parts[player_id], hand) for player_id in secret}

    def twin_of(hand: LiveHand, seat: int) -> PrivateUpdate:
        player_id = hand.players[seat]
        if player_id not in twins:
            twins[player_id] = _twin(parts.get(player_id, PrivateUpdate(seat=seat)), hand)
        return twins[player_id]

    if hand is not None:
        for seat in hand.choosers_at(sequence):
            twin_of(hand, seat).advance_action.CopyFrom(_LONGEST_CHOICE)
        for seat, cards in hand.received.items() if hand.end_time else ():
            twin_of(hand, seat).late_openings.extend([_LONGEST_OPENING] * len(cards))
    return {player_id: twins[player_id].ByteSize() for player_id in sorted(twins)}


def _twin(part: PrivateUpdate, hand: LiveHand | None) -> PrivateUpdate:
    twin = PrivateUpdate()
    twin.CopyFrom(part)
    twin.ClearField("player_id")
    twin.ClearField("late_openings")
    if twin.HasField("preferences"):
        twin.preferences.CopyFrom(_LONGEST_PREFERENCES)
    if twin.prompt.HasField("cards"):
        # An ace lets its holder draw one more card (D4).
        twin.prompt.cards.keep_one_for_max[:] = twin.prompt.cards.candidates
    elif hand and hand.needs_openers and twin.HasField("prompt"):
        # Only jacks or better may open (V3).
        twin.prompt.raise_to.CopyFrom(_LONGEST_RAISE)
    return twin
