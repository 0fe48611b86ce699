"""What declares a game, or a mix of games."""

from msgspec import Struct

from dealerd.poker.cards import SHORT_DECK
from dealerd.poker.options import HOUSE_OPTIONS, Option
from dealerd.poker.phases import Bet, Opener, Phase, Showdown
from dealerd.poker.rules import Forced, Limit, Rules


class Game(Struct, frozen=True):
    """A game is data: its phases, what wins, and its defaults."""

    id: str
    name: str
    description: str
    seats: int
    """The most that can be dealt in."""
    phases: tuple[Phase, ...]
    showdown: Showdown
    limit: Limit = Limit.FIXED_LIMIT
    forced: Forced = Forced.BLINDS
    options: tuple[Option, ...] = ()
    """Its own options. Every game also has the house options that make sense in it."""

    @property
    def stud(self) -> bool:
        """Whether upcards decide who opens, so that there is no button."""
        bets = [phase for phase in self.phases if isinstance(phase, Bet)]
        return any(bet.opener is Opener.UPCARDS for bet in bets)

    @property
    def limits(self) -> tuple[Limit, ...]:
        """The limits at which it can be dealt."""
        return (Limit.FIXED_LIMIT,) if self.stud else tuple(Limit)

    @property
    def all_options(self) -> tuple[Option, ...]:
        """Its own options, and then the house's, whether or not they apply at a given table."""
        return self.options + HOUSE_OPTIONS

    def rules(self, limit: Limit | None = None) -> Rules:
        """Its rules before any stake or option is set."""
        ranking = self.showdown.high or self.showdown.low
        return Rules(
            self.id,
            limit or self.limit,
            self.forced,
            self.phases,
            self.showdown,
            stud=self.stud,
            short_deck=ranking is not None and ranking.deck == SHORT_DECK,
        )


class Mix(Struct, frozen=True):
    """Games that are played in turn, each at its own limit (V7)."""

    id: str
    name: str
    description: str
    games: tuple[tuple[Game, Limit], ...]

    @property
    def seats(self) -> int:
        """The most that all its games can seat."""
        return min(game.seats for game, _ in self.games)

    @property
    def limits(self) -> tuple[Limit, ...]:
        """The one limit of all its games, or none if the limit changes."""
        limits = {limit for _, limit in self.games}
        return tuple(limits) if len(limits) == 1 else ()
