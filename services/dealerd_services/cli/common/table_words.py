"""What a table deals and what it takes, in a few words."""

from functools import partial

from dealerd.api.v1.tables_pb2 import TableInfo
from dealerd.formats.hand_caps import hand_cap_of
from dealerd.formats.story import format_chips, printable
from dealerd.poker import BadConfiguration
from dealerd.poker.options import BUTTON_STRADDLE, RESTRADDLES
from dealerd_services.cli.common.bomb_pot_words import bomb_pot_words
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


def rake_words(table: TableInfo) -> str:
    """Such as `, rake 5% up to 3.00 (1.00 with 2 players)`, or nothing (C2, C4)."""
    rake = table.config.rake
    if not rake.basis_points:
        return ""
    chips = partial(format_chips, decimals=table.currency_decimals)
    cap = f"up to {chips(rake.cap)}" if rake.cap else "uncapped"
    lower = rake_cap_words(lower_caps(rake), chips)
    return f", rake {rake.basis_points / 100:g}% {cap}" + (f" ({lower})" if lower else "")


def costs_sentence(table: TableInfo) -> str:
    """What a player should know beside the stakes before they sit. Empty if there is nothing."""
    words = rake_words(table)
    if cap := hand_cap_of(table.config.options):
        words += f", at most {format_chips(cap, table.currency_decimals)} a player in one hand"
    words += bomb_pot_words(table)
    return printable(f"At {table.id}: {words.removeprefix(', ')}.") if words else ""


def _in_brackets(words: list[str]) -> str:
    return f" ({', '.join(words)})" if words else ""
