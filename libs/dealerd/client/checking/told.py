"""A hand's events in a row, each with the cards that this viewer was told of."""

from collections.abc import Iterator, Sequence
from typing import Any, Final, NamedTuple

from dealerd.api.v1 import events_pb2 as events
from dealerd.api.v1.updates_pb2 import PrivateUpdate, TableUpdate
from dealerd.fairness import BadProof
from dealerd.poker.cards import FULL_DECK, UNKNOWN, Cards, card_name

_CARDS: Final = {card_name(card): card for card in FULL_DECK}
_HIDING_EVENTS: Final = ("cards_dealt", "cards_discarded", "cards_passed")


class Told(NamedTuple):
    kind: str
    fact: Any
    event: events.Event
    secret: Sequence[events.Card] | None

    @property
    def cards(self) -> Cards:
        """Those that it moves or shows, with `UNKNOWN` for each that the viewer did not see."""
        if self.secret is not None:
            return cards_of([card.name for card in self.secret])
        if hasattr(self.fact, "cards"):
            return cards_of([card.name for card in self.fact.cards])
        return (UNKNOWN,) * min(self.fact.count, len(FULL_DECK))


def cards_of(names: Sequence[str]) -> Cards:
    if not all(name in _CARDS for name in names if name):
        raise BadProof("format", "a card has a name that no card has")
    return tuple([_CARDS[name] if name else UNKNOWN for name in names])


def told_in(update: TableUpdate, own: Sequence[PrivateUpdate]) -> Iterator[Told]:
    secrets = {}
    for secret in (secret for part in own for secret in part.secrets):
        index = secret.event_index
        named = update.events[index].WhichOneof("kind") if index < len(update.events) else None
        # Any other secret would name cards that are never opened.
        if named not in _HIDING_EVENTS or index in secrets:
            raise BadProof("opening", "you were told of cards that no event had hidden")
        secrets[index] = secret.cards
    for index, event in enumerate(update.events):
        if kind := event.WhichOneof("kind"):
            yield Told(kind, getattr(event, kind), event, secrets.get(index))
