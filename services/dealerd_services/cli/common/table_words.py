"""What a table deals and what it takes, in a few words."""

from dealerd.api.v1.tables_pb2 import Rake, TableInfo
from dealerd.formats.hand_caps import hand_cap_of
from dealerd.formats.story import format_chips
from dealerd.poker import BadConfiguration
from dealerd.poker.options import BUTTON_STRADDLE, RESTRADDLES
from dealerd_services.table.play.rake_cap_words import lower_caps, rake_cap_words


def stakes_extras(table: TableInfo) -> str:
    """Such as ` (cap 20.00, button straddle)`, or nothing (C5, F10, F11)."""
    options = table.config.options
    cap = hand_cap_of(options)
    words = [f"cap {format_chips(cap, table.currency_decimals)}"] if cap else []
    try:
        on_the_button = BUTTON_STRADDLE.read(options.get(BUTTON_STRADDLE.name, "off")) == "on"
        restraddles = int(RESTRADDLES.read(options.get(RESTRADDLES.name, "0")))
    except BadConfiguration:  # A newer room may know more values.
        return _in_brackets(words)
    if on_the_button:
        words.append("button straddle")
    if restraddles:
        words.append(f"{restraddles} re-straddle{'s' * (restraddles > 1)}")
    return _in_brackets(words)


def lower_rake_caps(rake: Rake, decimals: int) -> str:
    """Such as ` (1.00 with 2 players, 2.00 with 3-4 players)`, or nothing (C4)."""
    words = rake_cap_words(lower_caps(rake), lambda cap: format_chips(cap, decimals))
    return f" ({words})" if words else ""


def _in_brackets(words: list[str]) -> str:
    return f" ({', '.join(words)})" if words else ""
