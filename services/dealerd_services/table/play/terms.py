"""Which of a table's settings may change, and which are terms that players can be asked about."""

from functools import lru_cache
from typing import Final

from dealerd.api.v1.tables_pb2 import SettingChange, TableConfig
from dealerd.poker.options import HANDS_PER_GAME
from dealerd.runtime.amounts import Units
from dealerd_services.table.play.config import Config, rotation_of
from dealerd_services.table.play.config_messages import config_message
from dealerd_services.table.play.rake_cap_words import lower_caps
from dealerd_services.table.play.setting_words import setting_changes
from dealerd_services.table.refusals import BadConfig

_NO_TERMS: Final = (
    "name",
    "private",
    "hours",
    "zone",
    "max_tables",
    "timing.pause_seconds",
    "timing.cut_seconds",
    "timing.seat_hold_seconds",
)
"""With the keys below them. Every other setting is a term, and so is any new one."""


def check_may_change(before: TableConfig, after: TableConfig) -> None:
    for field in ("seats", "currency"):
        if getattr(after, field) != (fixed := getattr(before, field)):
            raise BadConfig(f"{field} cannot change from {fixed}: open a new table", field=field)


@lru_cache(maxsize=256)
def changed_terms(before: Config, after: Config, units: Units) -> tuple[SettingChange, ...]:
    changes = setting_changes(_as_played(before), _as_played(after), units)
    return tuple(
        change
        for change in changes
        if change.key not in _NO_TERMS and change.key.partition(".")[0] not in _NO_TERMS
    )


def _as_played(config: Config) -> TableConfig:
    """An option that is spelt another way, or is set to its default, changes no rule."""
    message, rotation = config_message(config), rotation_of(config)
    message.options.clear()
    for rules in rotation.games:
        message.options.update(dict(rules.options))
    if rotation.hands_per_game != config.seats:
        message.options[HANDS_PER_GAME.name] = str(rotation.hands_per_game)
    for players in message.rake.caps.keys() - lower_caps(message.rake).keys():
        del message.rake.caps[players]
    return message
