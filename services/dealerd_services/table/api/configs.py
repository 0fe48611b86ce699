"""From a request's `TableConfig` to a table's settings, with every default filled in."""

from typing import Final

from msgspec.structs import replace

from dealerd.api.v1 import games_pb2, tables_pb2
from dealerd.poker import BadConfiguration, Rake, Stakes, game_info
from dealerd.runtime.checks import check_amount, check_batch, check_text
from dealerd_services.table.play.config import MOST_CHIPS, Config, Timing, rotation_of
from dealerd_services.table.play.messages import LIMITS
from dealerd_services.table.refusals import BadConfig, refused_by_rule

_LIMITS: Final = {number: limit for limit, number in LIMITS.items()}
_USUAL_SEATS: Final = 6
_LONGEST_NAME: Final = 80
_MOST_OPTIONS: Final = 32
_HOUR: Final = 3600
_SECONDS: Final = {
    "action": (0.05, _HOUR),
    "time_bank": (0, _HOUR),
    "disconnect_grace": (0, _HOUR),
    "pause": (0, _HOUR),
    "cut": (0.05, 60),
    "spectator_delay": (0, _HOUR / 2),
    "return_window": (0, 7 * 24 * _HOUR),
    "absence": (0.05, 7 * 24 * _HOUR),
    "seat_hold": (0.05, _HOUR),
}


def stakes_from(message: games_pb2.Stakes) -> Stakes:
    return Stakes(**{field.name: size for field, size in message.ListFields()})


def tournament_config_from(table_id: str, message: tables_pb2.TableConfig) -> Config:
    return _playable(_common(table_id, message))


def cash_config_from(table_id: str, message: tables_pb2.TableConfig) -> Config:
    rake = message.rake
    config = replace(
        _common(table_id, message),
        currency=check_text(message.currency or "PLAY", "currency", longest=12),
        rake=Rake(
            rake.basis_points,
            rake.cap,
            rake.no_flop_no_drop or not rake.HasField("no_flop_no_drop"),
        ),
        invitation_only=message.invitation_only,
    )
    smallest, largest = rotation_of(_playable(config)).buy_in_range
    if message.HasField("min_buy_in"):
        smallest = message.min_buy_in
    if message.HasField("max_buy_in"):
        largest = message.max_buy_in
    check_amount(smallest, "min_buy_in", largest=MOST_CHIPS)
    check_amount(largest or 0, "max_buy_in", smallest=0, largest=MOST_CHIPS)
    if largest and largest < smallest:
        raise BadConfig(
            f"max_buy_in ({largest}) is below min_buy_in ({smallest}): set both (rule C1)",
            field="max_buy_in",
        )
    return replace(config, min_buy_in=smallest, max_buy_in=largest or 0)


def _common(table_id: str, message: tables_pb2.TableConfig) -> Config:
    if message.limit not in _LIMITS:
        raise BadConfig("limit must be no-limit, pot-limit or fixed-limit", field="limit")
    check_batch(message.options, "options", largest=_MOST_OPTIONS)
    try:
        game = game_info(message.game_id)
    except BadConfiguration as refusal:
        raise refused_by_rule(refusal) from None
    return Config(
        name=check_text(message.name or table_id, "name", longest=_LONGEST_NAME),
        game_id=game.id,
        limit=_LIMITS[message.limit],
        stakes=stakes_from(message.stakes),
        options=tuple(sorted(message.options.items())),
        seats=message.seats or min(_USUAL_SEATS, game.max_seats),
        timing=_timing_from(message.timing),
    )


def _timing_from(message: tables_pb2.Timing) -> Timing:
    given = {}
    for field, seconds in message.ListFields():
        name = field.name.removesuffix("_seconds")
        least, most = _SECONDS[name]
        if not least <= seconds <= most:
            raise BadConfig(
                f"{field.name} must be from {least:g} to {most:g}, not {seconds:g}",
                field=field.name,
            )
        given[name] = seconds
    return Timing(**given)


def _playable(config: Config) -> Config:
    try:
        rotation_of(config)
    except BadConfiguration as refusal:
        raise refused_by_rule(refusal) from None
    return config
