"""Cards as small integers, and as people write them (G2)."""

import re
from collections.abc import Iterable
from typing import Final, TypeAlias

Card: TypeAlias = int
"""`rank * 4 + suit`, so that cards order by rank and then by suit: 2c is 0 and As is 51."""

Cards: TypeAlias = tuple[Card, ...]

RANKS: Final = "23456789TJQKA"
SUITS: Final = "cdhs"
UNKNOWN: Final[Card] = -1
"""A card that a hand history does not name, written `??`."""

FULL_DECK: Final[Cards] = tuple(range(52))
SHORT_DECK: Final[Cards] = tuple(range(16, 52))

_NAMES = {card: RANKS[card >> 2] + SUITS[card & 3] for card in FULL_DECK} | {UNKNOWN: "??"}
_BY_NAME = {name: card for card, name in _NAMES.items()}
_SUIT_SIGNS = str.maketrans("♣♦♥♠♧♢♡♤", "cdhscdhs", "\ufe0e\ufe0f")
_TOKEN = re.compile(r"10[^\s,]?|[^\s,]{1,2}")


class BadCards(ValueError):
    """Text that is not cards, or cards that cannot be in one deck."""


def rank_of(card: Card) -> int:
    """0 for a deuce up to 12 for an ace."""
    return card >> 2


def suit_of(card: Card) -> int:
    """0 for clubs up to 3 for spades."""
    return card & 3


def card_name(card: Card) -> str:
    """The two-letter name, such as `As`."""
    return _NAMES[card]


def format_cards(cards: Iterable[Card], separator: str = " ") -> str:
    """The names of the cards, joined."""
    return separator.join(_NAMES[card] for card in cards)


def parse_card(text: str) -> Card:
    """One known card."""
    card = _BY_NAME.get(text, UNKNOWN)
    if card != UNKNOWN:
        return card
    cards = parse_cards(text)
    if len(cards) != 1:
        raise BadCards(f"{text[:20]!r} is not one card: write a rank and a suit, such as As")
    return cards[0]


def parse_cards(text: str, *, allow_unknown: bool = False) -> Cards:
    """Read `As Kd`, `askd`, `10h` or `A♠, K♦`. A card named twice is refused."""
    cards: list[Card] = []
    for match in _TOKEN.finditer(text.translate(_SUIT_SIGNS)):
        token = match.group()
        name = token.replace("10", "T")
        card = _BY_NAME.get(name[:1].upper() + name[1:].lower())
        if card is None or (card == UNKNOWN and not allow_unknown):
            raise BadCards(f"{token!r} is not a card: ranks are {RANKS} and suits are {SUITS}")
        if card != UNKNOWN and card in cards:
            raise BadCards(f"{card_name(card)} appears twice")
        cards.append(card)
    return tuple(cards)
