"""Tables with a mix of their own."""

import contextlib

from dealerd.api.v1 import games_pb2
from dealerd.formats.mix_messages import mix_game_message
from dealerd.poker import BadConfiguration, Limit, MixGame, Stakes, configure, stakes_of_size
from dealerd.poker.variants import GAMES
from dealerd_services.table.play import commands
from dealerd_services.table.play.config import Config, OwnMix, Timing, rotation_of
from tests.support.memory_table import MemoryTable


def named(text):
    """Such as "razz" or "pl holdem"."""
    *limit, game = text.split()
    return MixGame(game, Limit(*limit) if limit else None)


def mix_settings(games, hands=1, choice=False, **settings):
    """For `club.table` and `MemoryTable`, whose `size` is then the hold'em big blind."""
    options = {"hands_per_game": str(hands)} | settings.pop("options", {})
    return settings | {
        "games": [mix_game_message(named(each)) for each in games.split(",")],
        "rotation": games_pb2.ROTATION_DEALERS_CHOICE if choice else None,
        "options": options,
    }


def mix_table(games, *arguments, table=MemoryTable, **settings):
    return table("mix", **mix_settings(games, *arguments, **settings))


def choose(table, player, game):
    table.ask(player, commands.ChooseGame, named(game) if game else None)


def random_mix(rng, seats, timing=None):
    """The settings of a table: any games, limits, stakes and options that go together."""
    while True:
        with contextlib.suppress(BadConfiguration):
            games = tuple(_random_game(rng) for _ in range(rng.randint(2, 4)))
            sizes = {name: rng.choice([None, size]) for name, size in _SIZES.items()}
            options = {name: value for name, value in _OPTIONS.items() if rng.random() < 0.2}
            options["hands_per_game"] = str(rng.randint(1, 3))
            config = Config(
                *("", "mix", None, Stakes(**sizes), tuple(sorted(options.items())), seats),
                *(timing or Timing(), "PLAY", 30, 200),
                own_mix=OwnMix(games, dealers_choice=rng.random() < 0.6),
            )
            rotation_of(config)
            return config


def rotation(games, stakes, limit=None, seats=6, **options):
    mix = [each if isinstance(each, MixGame) else named(each) for each in games]
    return configure("mix", limit, stakes, options, seats=seats, mix=mix)


_SIZES = {"small_blind": 2, "big_blind": 5, "ante": 2, "bring_in": 3, "small_bet": 9, "big_bet": 21}
_OPTIONS = {"straddle": "on", "forced": "blinds", "hi_lo": "on", "button": "moving", "cap": "3"}


def _random_game(rng):
    game = rng.choice(list(GAMES.values()))
    limit = rng.choice([None, *game.limits])
    own = stakes_of_size(game.id, limit, 6) if rng.random() < 0.25 else Stakes()
    return MixGame(game.id, limit, own)
