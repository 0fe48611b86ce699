"""A table's settings. They are stored."""

from functools import lru_cache
from typing import Final

from msgspec.structs import astuple, replace

from dealerd.poker import MixGame, configure
from dealerd.poker.bomb_pots import BombPot
from dealerd.poker.rules import Limit, Rake, Rotation, Stakes
from dealerd.runtime.stored import Stored
from dealerd.runtime.weekly import Hours, find_zone, parse_period

MOST_CHIPS: Final = 2**62
"""On one table, so that every pot and stack fits in 64 bits."""


class Timing(Stored, frozen=True):
    """In seconds. `tables.proto` says what each is for."""

    action: float = 20
    time_bank: float = 30
    disconnect_grace: float = 15
    pause: float = 3
    cut: float = 2
    spectator_delay: float = 0
    return_window: float = 3600
    absence: float = 600
    seat_hold: float = 60


class Opening(Stored, frozen=True, omit_defaults=True):
    """When a cash table opens by itself, and how many of it. Since format 2."""

    hours: tuple[str, ...] = ()
    """As `Period` writes them."""
    zone: str = ""
    max_tables: int = 0
    """0 unless it is a template."""


NO_OPENING: Final = Opening()
"""msgspec leaves a default out of the bytes only if it is this very object, and not an equal."""


class OwnMix(Stored, frozen=True, omit_defaults=True):
    """A mix of the table's own (V8, V9). Since format 2."""

    games: tuple[MixGame, ...]
    dealers_choice: bool = False


class Config(Stored, frozen=True, omit_defaults=True):
    """With a 16th field, msgspec would give every one a longer header, and so another digest."""

    name: str
    game_id: str
    limit: Limit | None
    stakes: Stakes
    options: tuple[tuple[str, str], ...]
    seats: int
    timing: Timing
    currency: str = ""
    """Empty at a tournament's table."""
    min_buy_in: int = 0
    max_buy_in: int = 0
    """0 for no limit."""
    rake: Rake = Rake()
    invitation_only: bool = False
    own_mix: OwnMix | None = None
    bomb_pot: BombPot | None = None
    opening: Opening = NO_OPENING

    @property
    def games(self) -> tuple[MixGame, ...]:
        return self.own_mix.games if self.own_mix else ()

    @property
    def dealers_choice(self) -> bool:
        return self.own_mix is not None and self.own_mix.dealers_choice


def hours_of(config: Config) -> Hours | None:
    opening = config.opening
    if not opening.hours:
        return None
    periods = tuple(parse_period(text, "hours") for text in opening.hours)
    return Hours(periods, find_zone(opening.zone, "zone"))


def spellings(config: Config) -> list[Config]:
    """Equal settings that encode as other bytes, the one for new digests first.

    A usual clock is the integer 20 where a request arrives, and 20.0 once it has been decoded on
    another replica. Version 0.1.0 made a digest of whichever it had.
    """
    clocks = astuple(config.timing)
    pairs = zip(clocks, astuple(Timing()), strict=True)
    normal = Timing(*[usual if clock == usual else float(clock) for clock, usual in pairs])
    decoded = Timing(*map(float, clocks))
    return [replace(config, timing=normal), replace(config, timing=decoded), config]


@lru_cache(maxsize=4096)
def rotation_of(config: Config) -> Rotation:
    """Raises `BadConfiguration`."""
    return configure(
        config.game_id,
        config.limit,
        config.stakes,
        dict(config.options),
        seats=config.seats,
        tournament=not config.currency,
        rake=config.rake,
        mix=config.games,
        dealers_choice=config.dealers_choice,
    )
