"""What may be said at a table, and by whom: rules M1 to M4."""

import unicodedata
from collections.abc import Collection
from typing import Final, NamedTuple

from dealerd.api.v1.tables_pb2 import TABLE_STATUS_CLOSED, TableInfo
from dealerd.api.v1.updates_pb2 import TableSnapshot
from dealerd.formats.hand_caps import all_in_stacks
from dealerd.runtime.checks import check_text
from dealerd.runtime.errors import InvalidArgument, Refused
from dealerd_services.table.refusals import NotInvited, NotSeated, TableClosed

LONGEST_LINE: Final = 300

_CONTROLS_AND_BREAKS: Final = ("Cc", "Zl", "Zp")
# Unicode's Bidi_Control. Other invisible characters stay, since emoji and Persian need them.
_BIDI_CONTROLS: Final = frozenset(
    map(chr, (0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)))
)
_INVISIBLE: Final = ("Cf", "Zs", "Mn", "Me")
# The Hangul fillers and the empty Braille cell draw nothing, though Unicode calls them visible.
_BLANKS: Final = frozenset("\u115f\u1160\u2800\u3164\uffa0")


class Muted(Refused):
    """Staff have muted the player, `until` a time or else for good."""


class PlayerAllIn(Refused):
    """A player is all-in, so the caller may not chat until the hand ends (rule M4)."""


class Seating(NamedTuple):
    """A table as the lobby has it."""

    info: TableInfo
    seated: Collection[str]
    admitted: Collection[str] | None
    """None if everyone is."""

    @property
    def spectator_delay(self) -> float:
        return self.info.config.timing.spectator_delay_seconds


def check_line(text: str) -> str:
    """Rule M1. Gives the text without the spaces around it."""
    text = check_text(text.strip(), "text", longest=LONGEST_LINE)
    for character in text:
        if unicodedata.category(character) in _CONTROLS_AND_BREAKS or character in _BIDI_CONTROLS:
            raise InvalidArgument(
                f"text must be one line with no control characters, and has U+{ord(character):04X}",
                field="text",
            )
    if all(each in _BLANKS or unicodedata.category(each) in _INVISIBLE for each in text):
        raise InvalidArgument("text must have something to read", field="text")
    return text


def check_speaker(table: Seating, player_id: str, *, spectators_chat: bool) -> None:
    """Rules M2 and M3."""
    info = table.info
    if table.admitted is not None and player_id not in table.admitted:
        raise NotInvited(f"the table {info.id} is by invitation only")
    if info.status == TABLE_STATUS_CLOSED:
        raise TableClosed(f"the table {info.id} is closed")
    if player_id in table.seated:
        return
    # Where spectators are delayed, a refusal under rule M4 would tell them of an all-in early.
    if not spectators_chat or info.tournament_id or table.spectator_delay:
        raise NotSeated("only players with a seat may chat at this table", rule="M2")


def is_silenced_by_all_in(table: Seating, player_id: str) -> bool:
    """Rule M4."""
    return bool(table.info.tournament_id) or player_id not in table.seated


def check_no_all_in(snapshot: TableSnapshot) -> None:
    all_in = all_in_stacks(snapshot.hand.start)
    if any(seat.stack == all_in[seat.seat] and not seat.folded for seat in snapshot.hand.seats):
        raise PlayerAllIn("a player is all-in: chat opens again when the hand ends", rule="M4")
