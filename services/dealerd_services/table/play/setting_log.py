"""A table's settings, and a change to them, as the admin log tells them."""

from msgspec.structs import asdict

from dealerd.api.v1.tables_pb2 import TableConfig
from dealerd.runtime.amounts import Units
from dealerd_services.table.play.config import Timing
from dealerd_services.table.play.setting_words import (
    describe_change,
    setting_changes,
    setting_words,
)

_USUAL_CLOCKS = {f"timing.{name}_seconds": str(usual) for name, usual in asdict(Timing()).items()}


def describe_settings(config: TableConfig, units: Units) -> str:
    """Without the clocks that are as usual."""
    words = setting_words(config, units).items()
    return "; ".join(f"{key} {text}" for key, text in words if _USUAL_CLOCKS.get(key) != text)


def describe_update(before: TableConfig, after: TableConfig, units: Units, asked: int) -> str:
    parts = [describe_change(change) for change in setting_changes(before, after, units)]
    if asked:
        parts.append(f"{asked} asked to agree")
    return "; ".join(parts)
