"""The rules of one hand, with every stake and option settled."""

from enum import StrEnum
from typing import Final

from msgspec import Struct

from dealerd.poker.cards import FULL_DECK, SHORT_DECK, Cards
from dealerd.poker.phases import Deal, Phase, Showdown

OWN_MIX: Final = "mix"
"""The game id of a table that lists its own games (V8)."""


class Limit(StrEnum):
    """The betting structure."""

    NO_LIMIT = "nl"
    POT_LIMIT = "pl"
    FIXED_LIMIT = "fl"


class Forced(StrEnum):
    """What starts the pot."""

    BLINDS = "blinds"
    ANTE = "ante"
    BUTTON_BLIND = "button-blind"
    """Everyone antes, and the button posts a live blind of one ante (V1)."""


class Stakes(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The sizes that a table names. Those left as None are derived (F1, V1, V7)."""

    small_blind: int | None = None
    big_blind: int | None = None
    ante: int | None = None
    bring_in: int | None = None
    small_bet: int | None = None
    big_bet: int | None = None
    min_bet: int | None = None


class Rake(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The house's share of each pot (C2)."""

    basis_points: int = 0
    cap: int = 0
    """The most taken from one hand; 0 for no cap."""
    no_flop_no_drop: bool = True
    caps: tuple[tuple[int, int], ...] = ()
    """(players, cap) by rising players: the cap of a hand with at most so many dealt in (C4)."""

    def for_players(self, dealt_in: int) -> "Rake":
        """The rake of one hand, which has a single cap."""
        cap = next((cap for players, cap in self.caps if dealt_in <= players), self.cap)
        return Rake(self.basis_points, cap, self.no_flop_no_drop)


class Rules(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """All that the engine needs to know of a game. A size that does not apply is 0."""

    game: str
    limit: Limit
    forced: Forced
    phases: tuple[Phase, ...]
    showdown: Showdown
    stud: bool = False
    short_deck: bool = False
    small_blind: int = 0
    big_blind: int = 0
    ante: int = 0
    bring_in: int = 0
    small_bet: int = 0
    big_bet: int = 0
    min_bet: int = 0
    cap: int = 4
    """Counted wagers in a fixed-limit round (B12); 0 for no cap."""
    uncap_heads_up: bool = False
    moving_button: bool = False
    big_blind_ante: bool = False
    straddle: bool = False
    expose_all_in: bool = True
    run_it_twice: bool = False
    tournament: bool = False
    rake: Rake = Rake()
    options: tuple[tuple[str, str], ...] = ()
    """The options that differ from a cash game's defaults, by name. Already applied above."""
    stud_button: bool = False
    """A stud game has a button too (U6)."""
    show_all: bool = False
    """No hand is mucked at the showdown (S5)."""
    show_in_turn: bool = False
    """Each player chooses to show or muck (S6)."""
    button_straddle: bool = False
    restraddles: int = 0
    """How many may follow a straddle (F11)."""
    hand_cap: int = 0
    """The most that a hand can cost a player (C5); 0 for no cap."""

    @property
    def deck(self) -> Cards:
        """The cards that are shuffled for a hand."""
        return SHORT_DECK if self.short_deck else FULL_DECK

    @property
    def has_button(self) -> bool:
        """Whether seat order starts left of a button (G3)."""
        return self.stud_button or not self.stud

    def kept_of(self, stack: int) -> int:
        """The part of a starting stack that stays out of the hand (C5)."""
        return max(0, stack - self.hand_cap) if self.hand_cap else 0

    @property
    def board_count(self) -> int:
        """How many boards the game declares (P6). A second run is none of them."""
        numbers = [deal.board_number for deal in self.phases if type(deal) is Deal and deal.board]
        return max(numbers, default=-1) + 1


class Rotation(Struct, frozen=True):
    """What a table plays: one game, or the games of a mix in turn (V7)."""

    game: str
    games: tuple[Rules, ...]
    hands_per_game: int
    dealers_choice: bool = False
    """The players choose among the games in turn (V9), so that `rules_for` does not apply."""

    def rules_for(self, hands_played: int) -> Rules:
        """The rules of the hand that follows `hands_played` finished ones."""
        return self.games[hands_played // self.hands_per_game % len(self.games)]

    @property
    def buy_in_range(self) -> tuple[int, int | None]:
        """The default smallest and largest buy-in (C1). Fixed limit has no largest."""
        games = self.games if self.game == OWN_MIX else self.games[:1]
        smallest = max(map(_smallest_buy_in, games))
        if all(rules.limit is Limit.FIXED_LIMIT for rules in games):
            return smallest, None
        return smallest, smallest * 100 // 40


def _smallest_buy_in(rules: Rules) -> int:
    if rules.limit is Limit.FIXED_LIMIT:
        return 10 * rules.big_bet
    return 40 * (rules.big_blind or rules.min_bet)
