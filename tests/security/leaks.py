"""Finds hidden cards and seeds: in what a viewer was sent, and in any bytes at all."""

import base64
import re

from google.protobuf.message import Message

from dealerd.poker import parse_cards
from tests.support.club import told

NAME = "[2-9TJQKA][cdhs]"
# Two names side by side: as protobuf, MessagePack or JSON writes them.
NAMES = re.compile(
    rf'\n\x02{NAME}\n\x02{NAME}|\xa2{NAME}\xa2{NAME}|"{NAME}", ?"{NAME}"'.encode("latin-1")
)


def values_in(message):
    for field, value in message.ListFields():
        for each in value if field.is_repeated else [value]:
            yield from values_in(each) if isinstance(each, Message) else [each]


def entitlements(updates, player_id):
    """By sequence number, the cards of the whole hand that the rules let this viewer see."""
    statement = told(updates, "hand_started")[0].statement
    faces = "".join(re.findall(r"deal:(\w+)", statement.dealing))
    seat = next((each.seat for each in statement.seats if each.player_id == player_id), None)
    seen, dealt, turned_up, by_sequence = set(), {}, set(), {}
    for update in updates:
        secrets = {
            (part.seat, each.event_index): each.cards
            for part in update.private
            for each in part.secrets
        }
        for index, event in enumerate(update.events):
            kind = event.WhichOneof("kind")
            fact = getattr(event, kind)
            if kind in ("board_dealt", "cards_exposed", "hand_shown"):
                seen |= {card.name for card in fact.cards}
                turned_up |= {fact.seat} if kind == "hand_shown" else set()
            elif kind == "cards_passed" and seat == fact.to_seat:
                seen |= {card.name for card in secrets[seat, index]}
            elif kind == "cards_dealt":
                for card in secrets.get((fact.seat, index), fact.cards):
                    dealt[fact.seat] = count = dealt.get(fact.seat, 0) + 1
                    if fact.seat in (seat, *turned_up) or faces[count - 1 : count] == "u":
                        seen.add(card.name)
        by_sequence[update.sequence] = set(seen)
    return by_sequence


def salts_of(updates):
    secrets = [
        card
        for update in updates
        for part in update.private
        for each in part.secrets
        for card in each.cards
    ]
    return {card.opening.salt: card.name for card in secrets if card.opening.salt}


def leaks_to(player_id, received, updates):
    """`received` holds (sequence, message) pairs, and `updates` the hand with all private parts."""
    allowed, salts = entitlements(updates, player_id), salts_of(updates)
    found = set()
    for sequence, message in received:
        entitled = allowed.get(min(sequence, max(allowed)), set())
        for value in values_in(message):
            names = (
                re.findall(rf"\b{NAME}\b", value) if isinstance(value, str) else [salts.get(value)]
            )
            found |= {name for name in names if name and name not in entitled}
    return found


def needles_of(audit):
    """What must be in no log, metric, message or row: the seed, salts, and runs of a deck."""
    secrets = [audit.seed, *salts_of(audit.updates)]
    needles = [
        form(each)
        for each in secrets
        for form in (bytes, lambda b: b.hex().encode(), lambda b: base64.b64encode(b)[:20])
    ]
    return needles + [
        bytes(parse_cards(" ".join(deck.names[:7]))) for deck in audit.decks if len(deck.names) > 7
    ]


def leaks_in(haystack, needles, *, text=False):
    found = [needle for needle in needles if needle in haystack] + NAMES.findall(haystack)
    return found + (
        re.findall(rf"(?<![\w+/-]){NAME}(?![\w+/-])".encode(), haystack) if text else []
    )
