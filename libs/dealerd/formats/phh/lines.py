"""The strings in a hand's `actions`."""

import re
from dataclasses import dataclass
from typing import Final

from dealerd.formats.phh.errors import BadHistory
from dealerd.formats.phh.fields import Fields, number
from dealerd.poker.cards import BadCards, Card, parse_cards

BOARD: Final = 0

_CARD_VERBS: Final = "sd|sm|_pass|_expose|_offer|_swap"
_FORMS: Final = [
    re.compile(form)
    for form in (
        r"d (?P<verb>dh) p(?P<seat>\d{1,2}) (?P<cards>\S+)",
        r"d (?P<verb>db) (?P<cards>\S+)",
        r"p(?P<seat>\d{1,2}) (?P<verb>cbr) (?P<amount>\S+)",
        r"p(?P<seat>\d{1,2}) (?P<verb>_offer) (?P<count>\d)",
        r"p(?P<seat>\d{1,2}) (?P<verb>sm) (?P<own>-)",
        r"p(?P<seat>\d{1,2}) (?P<verb>pb|cc|f|sd|sm|_decline)",
        rf"p(?P<seat>\d{{1,2}}) (?P<verb>{_CARD_VERBS}) (?P<cards>\S+)",
    )
]


@dataclass(slots=True)
class ActionLine:
    place: str
    """Its number and text, for messages."""
    verb: str
    seat: int
    cards: list[Card]
    amount: int = 0
    """The chips of a `cbr`, or the count of an `_offer` that names no cards."""
    shows_own: bool = False


def lines_of(fields: Fields) -> list[ActionLine]:
    lines = []
    for index, action in enumerate(fields.actions, 1):
        if text := " ".join(action.partition("#")[0].split()):
            lines.append(_line(text, f"action {index}, {text[:60]!r}", fields))
    return lines


def _line(text: str, place: str, fields: Fields) -> ActionLine:
    match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if match is None:
        raise BadHistory(f"{place}: PHH has no such action")
    parts = match.groupdict()
    seat = int(parts.get("seat", BOARD))
    if "seat" in parts and not 1 <= seat <= fields.players:
        raise BadHistory(f"{place}: the players are p1 to p{fields.players}")
    try:
        cards = list(parse_cards(parts.get("cards", ""), allow_unknown=True))
    except BadCards as error:
        raise BadHistory(f"{place}: {error} (rule G2)") from None
    amount = int(parts.get("count", 0))
    if "amount" in parts:
        amount = fields.chips(number(parts["amount"], place, as_text=True), place)
    return ActionLine(place, parts["verb"], seat, cards, amount, "own" in parts)
