"""A table's settings to and from the contracts' `TableConfig`, with every default filled in."""

from typing import Final

from msgspec.structs import asdict, replace

from dealerd.api.v1 import games_pb2, tables_pb2
from dealerd.formats.game_messages import (
    LIMIT_NUMBERS,
    LIMITS,
    bomb_pot_from,
    rake_from,
    stakes_from,
    stakes_message,
)
from dealerd.formats.mix_messages import mix_game_from, mix_game_message
from dealerd.poker import BadConfiguration, Rake, stakes_of
from dealerd.poker.bomb_pots import check_bomb_pot
from dealerd.poker.configuration import find_table_game
from dealerd.poker.rules import OWN_MIX
from dealerd.runtime.amounts import CHIPS, Units, check_money
from dealerd.runtime.checks import check_batch, check_text
from dealerd.runtime.clocks import check_timing
from dealerd_services.table.play.config import MOST_CHIPS, Config, OwnMix, Timing, rotation_of
from dealerd_services.table.play.opening_config import opening_from
from dealerd_services.table.refusals import BadConfig, refused_by_rule

_USUAL_SEATS: Final = 6
LONGEST_NAME: Final = 80
_MOST_OPTIONS: Final = 32
_DEALERS_CHOICE: Final = games_pb2.ROTATION_DEALERS_CHOICE


def rake_message(rake: Rake) -> tables_pb2.Rake:
    return tables_pb2.Rake(
        basis_points=rake.basis_points,
        cap=rake.cap,
        no_flop_no_drop=rake.no_flop_no_drop,
        caps=dict(rake.caps),
    )


def config_message(config: Config) -> tables_pb2.TableConfig:
    games = rotation_of(config).games
    limits = {rules.limit for rules in games}
    timing = asdict(config.timing)
    message = tables_pb2.TableConfig(
        name=config.name,
        game_id=config.game_id,
        limit=LIMIT_NUMBERS[games[0].limit if len(limits) == 1 else None],
        stakes=stakes_message(stakes_of(games[0]) if len(games) == 1 else config.stakes),
        options=dict(config.options),
        seats=config.seats,
        timing=tables_pb2.Timing(**{f"{name}_seconds": value for name, value in timing.items()}),
        invitation_only=config.invitation_only,
        **asdict(config.opening),
        bomb_pot=tables_pb2.BombPot(**asdict(config.bomb_pot)) if config.bomb_pot else None,
    )
    if config.games:
        pairs = zip(config.games, games, strict=True)
        message.games.extend(mix_game_message(replace(one, limit=at.limit)) for one, at in pairs)
        message.rotation = _DEALERS_CHOICE if config.dealers_choice else games_pb2.ROTATION_IN_ORDER
    if config.currency:
        message.currency = config.currency
        message.min_buy_in = config.min_buy_in
        message.max_buy_in = config.max_buy_in
        message.rake.CopyFrom(rake_message(config.rake))
    return message


def tournament_config_from(table_id: str, message: tables_pb2.TableConfig) -> Config:
    return _playable(_common(table_id, message))


def currency_of(message: tables_pb2.TableConfig) -> str:
    return check_text(message.currency or "PLAY", "currency", longest=12)


def cash_config_from(
    table_id: str, message: tables_pb2.TableConfig, units: Units = CHIPS
) -> Config:
    """`units` serves only to word a refusal."""
    config = replace(
        _common(table_id, message),
        currency=currency_of(message),
        rake=_rake_from(message.rake),
        invitation_only=message.invitation_only,
        opening=opening_from(table_id, message),
    )
    smallest, largest = rotation_of(_playable(config, units)).buy_in_range
    if message.HasField("min_buy_in"):
        smallest = message.min_buy_in
    if message.HasField("max_buy_in"):
        largest = message.max_buy_in
    check_money(smallest, "min_buy_in", units, largest=MOST_CHIPS)
    check_money(largest or 0, "max_buy_in", units, may_be_zero=True, largest=MOST_CHIPS)
    if largest and largest < smallest:
        raise BadConfig(
            f"max_buy_in ({units.money(largest)}) is below min_buy_in ({units.money(smallest)}):"
            " set both (rule C1)",
            field="max_buy_in",
            amount=largest,
            smallest=smallest,
            **units.metadata,
        )
    return replace(config, min_buy_in=smallest, max_buy_in=largest or 0)


def _common(table_id: str, message: tables_pb2.TableConfig) -> Config:
    if not LIMITS.keys() >= {message.limit, *(each.limit for each in message.games)}:
        raise BadConfig("limit must be no-limit, pot-limit or fixed-limit", field="limit")
    if message.rotation not in games_pb2.Rotation.values():
        raise BadConfig("rotation must be in order or dealer's choice", field="rotation")
    games = tuple(map(mix_game_from, message.games))
    dealers_choice = message.rotation == _DEALERS_CHOICE
    game_id = message.game_id or (OWN_MIX if games else "")
    check_batch(message.options, "options", largest=_MOST_OPTIONS)
    try:
        game = find_table_game(game_id, LIMITS[message.limit], games)
    except BadConfiguration as refusal:
        raise refused_by_rule(refusal) from None
    return Config(
        name=check_text(message.name or table_id, "name", longest=LONGEST_NAME),
        game_id=game.id,
        limit=LIMITS[message.limit],
        stakes=stakes_from(message.stakes),
        options=tuple(sorted(message.options.items())),
        seats=message.seats or min(_USUAL_SEATS, game.seats),
        timing=_timing_from(message.timing),
        own_mix=OwnMix(games, dealers_choice) if games or dealers_choice else None,
        bomb_pot=bomb_pot_from(message),
    )


def _rake_from(message: tables_pb2.Rake) -> Rake:
    """With caps by players, no hand is left uncapped (C4)."""
    rake = rake_from(message)
    return replace(rake, cap=rake.cap or max(message.caps.values(), default=0))


def _timing_from(message: tables_pb2.Timing) -> Timing:
    given = check_timing(message)
    return Timing(**{name.removesuffix("_seconds"): seconds for name, seconds in given.items()})


def _playable(config: Config, units: Units = CHIPS) -> Config:
    try:
        games = rotation_of(config).games
        if config.bomb_pot:
            check_bomb_pot(config.bomb_pot, games, config.seats)
    except BadConfiguration as refusal:
        raise refused_by_rule(refusal, units) from None
    return config
