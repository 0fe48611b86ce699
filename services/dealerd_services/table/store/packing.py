"""Makes what is sealed short, in such a way that its length tells no secret.

A value is split in two. What anyone may know is compressed. The rest is not, and is padded to a
length that follows from what anyone may know. A packed value is a mark, the length of the public
half in four bytes, that half, and the hidden half. This is a stored format.
"""

import io
import struct
from collections.abc import Callable, Sequence
from typing import Final

from msgspec.structs import astuple, replace

from dealerd.fairness.decks import SALT_BYTES
from dealerd.poker import events
from dealerd.runtime.checks import MAX_AMOUNT
from dealerd.runtime.stored import Codec, Stored, Unreadable
from dealerd_services.table import formats
from dealerd_services.table.play import facts
from dealerd_services.table.play.facts import Fact, Played, QuietFact
from dealerd_services.table.play.live_hand import LiveDeck
from dealerd_services.table.play.state import HostedTable, Preferences
from dealerd_services.table.store.compression import MOST_BYTES, compress, decompress
from dealerd_services.table.view import View, with_player_id, without_player_id

# Neither can start a struct in MessagePack, or is a codec's mark.
_COMPRESSED: Final = b"\xc2"
_TOO_LONG_TO_COMPRESS: Final = b"\xc3"
_HEAD_BYTES: Final = 5
_END: Final = b"\x01"
"""Padding is this byte, and then zeros."""

# The allow-lists: a fact or event that is in neither is hidden.
_PUBLIC_FACTS: Final = frozenset(
    {
        facts.Configured,
        facts.StatusSet,
        facts.SeatFreed,
        facts.WaitlistSet,
        facts.CutFiled,
        facts.IntentOpened,
        facts.IntentClosed,
        facts.Permitted,
        facts.HandBegan,
        facts.DeckCut,
        facts.DeckAdded,
        facts.TurnSet,
        facts.HandClosed,
        facts.ReceiptSigned,
    }
)
_PUBLIC_EVENTS: Final = frozenset(
    {
        events.HandStarted,
        events.Posted,
        events.PhaseStarted,
        events.Acted,
        events.UncalledReturned,
        events.RoundEnded,
        events.BoardDealt,
        events.CardsExposed,
        events.TradeDeclined,
        events.HandShown,
        events.HandMucked,
        events.HandRanked,
        events.RakeTaken,
        events.PotAwarded,
        events.HandEnded,
        events.HandVoided,
    }
)


class _Hidden(Stored, frozen=True, array_like=True, gc=False):
    """A fact or an event that was taken out of an entry."""

    public_facts_before: int
    index_in_played: int | None
    """None for a fact."""
    item: Fact | events.Event


HIDDEN_FACTS: Final = Codec[list[_Hidden]]("hidden facts", list[_Hidden], format=formats.PACKING)

_PREFERENCES: Final = struct.Struct(">???q?q")
_NO_PREFERENCES: Final = Preferences()
_LONGEST_PREFERENCES: Final = Preferences(True, True, True, MAX_AMOUNT, True, MAX_AMOUNT)
_LONGEST_CHOICE: Final = facts.PreActionSet(1, facts.PreAction(MAX_AMOUNT))
_CHOICE_BYTES: Final = len(HIDDEN_FACTS.content([_Hidden(0xFFFF, None, _LONGEST_CHOICE)]))
_LIST_HEAD_BYTES: Final = 2
"""By how much the head of a list grows with its sixteenth item."""


def pack(public: bytes, hidden: bytes) -> bytes:
    if len(public) > MOST_BYTES:
        return _TOO_LONG_TO_COMPRESS + len(public).to_bytes(4) + public + hidden
    frame = compress(public)
    return _COMPRESSED + len(frame).to_bytes(4) + frame + hidden


def unpack(data: bytes) -> tuple[bytes, bytes | None]:
    """The two halves. What was never packed is all in the first, and has None for the second."""
    mark = data[:1]
    if mark not in (_COMPRESSED, _TOO_LONG_TO_COMPRESS):
        return data, None
    end = _HEAD_BYTES + int.from_bytes(data[1:_HEAD_BYTES])
    public = data[_HEAD_BYTES:end]
    return decompress(public) if mark == _COMPRESSED else public, data[end:]


def pad(data: bytes, size: int) -> bytes:
    """The result has `size` + 1 bytes."""
    if len(data) > size:
        raise ValueError("a secret is longer than the room that was kept for it")
    return data + _END + bytes(size - len(data))


def unpad(padded: bytes) -> bytes:
    data = padded.rstrip(b"\0")
    if not data.endswith(_END):
        raise Unreadable("this padded data is damaged")
    return data[:-1]


def split_view(view: View) -> tuple[View, bytes]:
    if not view.hidden:
        return view, b""
    private = dict(view.private)
    parts = [
        pad(without_player_id(private.pop(player_id, b""), player_id), size)
        for player_id, size in view.hidden.items()
    ]
    return replace(view, private=private), b"".join(parts)


def join_view(view: View, hidden: bytes, start: int = 0) -> int:
    """Put back the parts that begin at `start`. Gives where they end."""
    for player_id, size in view.hidden.items() if view.hidden else ():
        if part := unpad(hidden[start : start + size + 1]):
            view.private[player_id] = with_player_id(part, player_id)
        start += size + 1
    return start


def split_facts(all_facts: list[Fact], most_choices: int) -> tuple[list[Fact], bytes]:
    """`most_choices` is how many of them could be a `Choice`, for all that an onlooker knows.

    The deal leaves its shape in the public half, with 0 for each card. Those cards and their
    salts come first in the hidden half, and then the facts and events that are hidden whole.
    """
    public: list[Fact] = []
    hidden: list[_Hidden] = []
    cards = bytearray()
    for index, fact in enumerate(all_facts):
        if type(fact) is Played:
            if not _PUBLIC_EVENTS.issuperset(map(type, fact.events)):
                fact = _hide_events(fact, len(public), hidden, cards)
            public.append(fact)
        elif type(fact) in _PUBLIC_FACTS or _ends_turn_to_bet(all_facts, index):
            public.append(fact)
        elif type(fact) is facts.CardsOpened:
            cards += fact.cards + fact.salts
            public.append(replace(fact, cards=bytes(len(fact.cards)), salts=b""))
        else:
            hidden.append(_Hidden(len(public), None, fact))
    if not (hidden or most_choices):
        return public, bytes(cards)
    twins = [_twin(each) for each in hidden if not isinstance(each.item, facts.Choice)]
    return public, bytes(cards) + pad(HIDDEN_FACTS.encode(hidden), _size_of(twins, most_choices))


def join_facts(public: list[Fact], hidden: bytes) -> None:
    """Put them back into `public`."""
    take = io.BytesIO(hidden).read
    for number, fact in enumerate(public):
        if type(fact) is facts.CardsOpened:
            count = len(fact.cards)
            public[number] = replace(fact, cards=take(count), salts=take(count * SALT_BYTES))
        elif type(fact) is Played:
            public[number] = Played(tuple([_with_cards(event, take) for event in fact.events]))
    rest = take()
    taken = HIDDEN_FACTS.decode(unpad(rest)) if rest else []
    for each in taken:
        if (index := each.index_in_played) is not None:
            played = public[each.public_facts_before]
            assert isinstance(played, Played)
            assert isinstance(each.item, events.Event)
            whole = (*played.events[:index], each.item, *played.events[index:])
            public[each.public_facts_before] = Played(whole)
    for each in reversed(taken):
        if each.index_in_played is None:
            assert isinstance(each.item, Fact)
            public.insert(each.public_facts_before, each.item)


def _hide_events(played: Played, position: int, hidden: list[_Hidden], cards: bytearray) -> Played:
    public = []
    for index, event in enumerate(played.events):
        if type(event) in _PUBLIC_EVENTS:
            public.append(event)
        elif type(event) is events.CardsDealt:
            cards.extend(event.cards)
            public.append(replace(event, cards=(0,) * len(event.cards)))
        elif type(event) is events.Burned:
            cards.append(event.card)
            public.append(replace(event, card=0))
        else:
            hidden.append(_Hidden(position, index, event))
    return Played(tuple(public))


def _with_cards(event: events.Event, take: Callable[[int], bytes]) -> events.Event:
    if type(event) is events.CardsDealt:
        return replace(event, cards=tuple(take(len(event.cards))))
    if type(event) is events.Burned:
        return replace(event, card=take(1)[0])
    return event


def _ends_turn_to_bet(all_facts: list[Fact], index: int) -> bool:
    """The end of any other turn has the digest of a choice that may be secret."""
    if type(all_facts[index]) is not facts.TurnEnded or index + 1 == len(all_facts):
        return False
    played = all_facts[index + 1]
    return type(played) is Played and type(played.events[0]) is events.Acted


def _twin(hidden: _Hidden) -> _Hidden:
    """The longest that looks the same from outside. A card always takes one byte."""
    if type(hidden.item) is not facts.SeatSet:
        return hidden
    seat = replace(hidden.item.seat, preferences=_LONGEST_PREFERENCES)
    return replace(hidden, item=facts.SeatSet(seat))


def most_quiet_choices(quiet: Sequence[QuietFact]) -> int:
    """A seat that has made one kind of choice might have made the other too."""
    return 2 * len({fact.seat for fact in quiet if isinstance(fact, facts.Choice)})


def quiet_size(quiet: Sequence[QuietFact]) -> int:
    """To what the encoded facts are padded."""
    cuts = [_Hidden(0, None, fact) for fact in quiet if not isinstance(fact, facts.Choice)]
    return _size_of(cuts, most_quiet_choices(quiet))


def _size_of(twins: list[_Hidden], most_choices: int) -> int:
    return len(HIDDEN_FACTS.encode(twins)) + _LIST_HEAD_BYTES + most_choices * _CHOICE_BYTES


def split_table(table: HostedTable) -> tuple[HostedTable, bytes]:
    preferences = [_PREFERENCES.pack(*astuple(seat.preferences)) for seat in table.seats.values()]
    seats = {
        number: replace(seat, preferences=_NO_PREFERENCES) for number, seat in table.seats.items()
    }
    return replace(table, seats=seats), b"".join(preferences)


def join_table(table: HostedTable, hidden: bytes) -> None:
    if len(hidden) != len(table.seats) * _PREFERENCES.size:
        raise Unreadable("this checkpoint's preferences are damaged")
    for (number, seat), fields in zip(
        table.seats.items(), _PREFERENCES.iter_unpack(hidden), strict=True
    ):
        table.seats[number] = replace(seat, preferences=Preferences(*fields))


def split_deck(deck: LiveDeck) -> tuple[LiveDeck, bytes]:
    """The public half keeps the number of cards, as zeros."""
    blank = replace(deck, cards=bytes(len(deck.cards)), dealt=bytes(len(deck.dealt)))
    return blank, deck.cards + deck.dealt


def join_deck(deck: LiveDeck, hidden: bytes, start: int) -> int:
    """Put back the cards that begin at `start`. Gives where they end."""
    middle = start + len(deck.cards)
    end = middle + len(deck.dealt)
    deck.cards, deck.dealt = hidden[start:middle], hidden[middle:end]
    return end
