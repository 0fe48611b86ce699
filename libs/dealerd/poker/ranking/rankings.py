"""The ways in which hands can be ranked, as data."""

from typing import Final, Literal, TypeAlias, get_args

import msgspec

from dealerd.poker.cards import FULL_DECK, RANKS, SHORT_DECK, Cards

Kind: TypeAlias = Literal[
    "high", "short-deck", "short-deck-trips", "ace-to-five", "eight-low", "deuce-to-seven", "badugi"
]
KINDS: Final[tuple[Kind, ...]] = get_args(Kind)


class BadRanking(ValueError):
    """A ranking that does not exist."""


class Ranking(msgspec.Struct, frozen=True, cache_hash=True, forbid_unknown_fields=True):
    """An order of hands, the ranks that are wild (H9), and whether Omaha's rule applies (H3)."""

    kind: Kind
    wild: str = ""
    omaha: bool = False

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise BadRanking(f"{self.kind[:20]!r} is not a ranking: use one of {', '.join(KINDS)}")
        if len(set(self.wild) & set(RANKS)) != len(self.wild):
            raise BadRanking(f"{self.wild[:20]!r} is not a set of wild ranks: choose from {RANKS}")
        if self.omaha and self.kind == "badugi":
            raise BadRanking("a badugi has four cards, so it cannot take two and three as in Omaha")

    @property
    def is_low(self) -> bool:
        """Whether low cards are the good ones."""
        return self.kind in ("ace-to-five", "eight-low", "deuce-to-seven", "badugi")

    @property
    def deck(self) -> Cards:
        """The cards that it can rank."""
        return SHORT_DECK if self.kind in ("short-deck", "short-deck-trips") else FULL_DECK

    def with_wild(self, ranks: str) -> "Ranking":
        """The same, with every card of these ranks wild: `HIGH.with_wild("57")`."""
        return Ranking(self.kind, "".join(sorted(ranks, key=RANKS.find)), self.omaha)

    def for_omaha(self) -> "Ranking":
        """The same, played with exactly two hole cards and three from the board."""
        return Ranking(self.kind, self.wild, omaha=True)


HIGH: Final = Ranking("high")
ACE_TO_FIVE: Final = Ranking("ace-to-five")
EIGHT_LOW: Final = Ranking("eight-low")
DEUCE_TO_SEVEN: Final = Ranking("deuce-to-seven")
BADUGI: Final = Ranking("badugi")
SHORT_DECK_HIGH: Final = Ranking("short-deck")
SHORT_DECK_TRIPS_HIGH: Final = Ranking("short-deck-trips")
