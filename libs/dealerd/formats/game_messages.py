"""Limits, stakes, rake and bomb pots, to and from the contracts' messages."""

from typing import Final

import msgspec

from dealerd.api.v1 import games_pb2, tables_pb2
from dealerd.poker.bomb_pots import BombPot
from dealerd.poker.rules import Limit, Rake, Stakes

__all__ = ["LIMITS", "LIMIT_NUMBERS", "stakes_from", "stakes_message"]

LIMIT_NUMBERS: Final = {
    None: games_pb2.LIMIT_UNSPECIFIED,
    Limit.NO_LIMIT: games_pb2.LIMIT_NO_LIMIT,
    Limit.POT_LIMIT: games_pb2.LIMIT_POT_LIMIT,
    Limit.FIXED_LIMIT: games_pb2.LIMIT_FIXED_LIMIT,
}
LIMITS: Final = {number: limit for limit, number in LIMIT_NUMBERS.items()}


def stakes_message(stakes: Stakes) -> games_pb2.Stakes:
    return games_pb2.Stakes(**msgspec.structs.asdict(stakes))


def stakes_from(message: games_pb2.Stakes) -> Stakes:
    return Stakes(**{field.name: size for field, size in message.ListFields()})


def rake_from(message: tables_pb2.Rake) -> Rake:
    spares_folds = message.no_flop_no_drop or not message.HasField("no_flop_no_drop")
    return Rake(
        message.basis_points, message.cap, spares_folds, tuple(sorted(message.caps.items()))
    )


def bomb_pot_from(config: tables_pb2.TableConfig) -> BombPot | None:
    if not config.HasField("bomb_pot"):
        return None
    return BombPot(config.bomb_pot.every, config.bomb_pot.ante, config.bomb_pot.boards or 1)
