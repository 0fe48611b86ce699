"""What is fixed about a hand before its deck is shuffled."""

import re
from functools import lru_cache
from hashlib import sha256
from typing import Final

from msgspec import Struct

from dealerd.fairness.encoding import HASH_BYTES, label, sized, text, u32, u64
from dealerd.fairness.errors import BadProof
from dealerd.poker.cards import FULL_DECK, SHORT_DECK, Cards

MAX_SEAT: Final = 10
MAX_TEXT: Final = 128
MAX_HAND_NUMBER: Final = 2**53 - 1
"""The largest whole number that every JSON reader keeps exactly."""

_DECKS = {len(deck): deck for deck in (FULL_DECK, SHORT_DECK)}
_PHASE = r"(?:deal:[du]{1,9}|(?:board|discard|pass):[1-9]|draw(?::[1-9])?|trade|redeal)"
_DEALING = re.compile(rf"{_PHASE}(?: {_PHASE}){{0,31}}")
_STATEMENT = label("statement")


class StatedSeat(Struct, frozen=True, order=True, forbid_unknown_fields=True):
    """One seat that is dealt in. `sealed_cut` is empty if the player has no cut on file."""

    seat: int
    player_id: str
    sealed_cut: bytes = b""


class Statement(Struct, frozen=True, forbid_unknown_fields=True):
    """What the dealer signs with each deck. `button` is 0 in stud; `seats` rise by number."""

    table_id: str
    hand_number: int
    game_id: str
    deck_size: int
    dealing: str
    button: int
    seats: tuple[StatedSeat, ...]

    @property
    def deck(self) -> Cards:
        """The cards that the hand starts with."""
        return _DECKS[self.deck_size]

    @property
    def seat_order(self) -> list[int]:
        """The seats from the left of the button round to it (G3)."""
        seats = [stated.seat for stated in self.seats]
        return sorted(seats, key=lambda seat: (seat <= self.button, seat))


def check_statement(statement: Statement) -> None:
    """Refuse a statement that no hand could have."""
    fault = _fault_in(statement)
    if fault:
        raise BadProof("statement", fault)


def _fault_in(statement: Statement) -> str | None:
    seats = [stated.seat for stated in statement.seats]
    players = {stated.player_id for stated in statement.seats}
    if not all(0 < len(name) <= MAX_TEXT for name in (statement.table_id, statement.game_id)):
        return f"the table and game ids must have 1 to {MAX_TEXT} characters"
    if not all(0 < len(player) <= MAX_TEXT for player in players):
        return f"a player id must have 1 to {MAX_TEXT} characters"
    if not 0 <= statement.hand_number <= MAX_HAND_NUMBER:
        return f"the hand number must be from 0 to {MAX_HAND_NUMBER}"
    if statement.deck_size not in _DECKS:
        return "the deck must have 52 or 36 cards"
    if not _DEALING.fullmatch(statement.dealing):
        return "the dealing must be phases such as 'deal:dd board:3 board:1 board:1'"
    if len(seats) < 2 or seats != sorted(set(seats)) or seats[0] < 1 or seats[-1] > MAX_SEAT:
        return f"there must be two or more different seats from 1 to {MAX_SEAT}, in rising order"
    if len(players) != len(seats):
        return "a player has two seats"
    if not 0 <= statement.button <= MAX_SEAT:
        return f"the button must be a seat from 1 to {MAX_SEAT}, or 0 for none"
    if any(len(stated.sealed_cut) not in (0, HASH_BYTES) for stated in statement.seats):
        return f"a sealed cut must be {HASH_BYTES} bytes, or empty"
    return None


@lru_cache(maxsize=256)
def statement_hash(statement: Statement) -> bytes:
    """What stands for the statement in signatures and cuts."""
    parts = [
        _STATEMENT,
        text(statement.table_id),
        u64(statement.hand_number),
        text(statement.game_id),
        u32(statement.deck_size),
        text(statement.dealing),
        u32(statement.button),
        u32(len(statement.seats)),
    ]
    for stated in statement.seats:
        parts += (u32(stated.seat), text(stated.player_id), sized(stated.sealed_cut))
    return sha256(b"".join(parts)).digest()
