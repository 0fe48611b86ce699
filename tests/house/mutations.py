"""Every way to change, drop, repeat or reorder one field or message of a hand."""

from functools import partial
from itertools import groupby

from google.protobuf.json_format import MessageToDict

from dealerd.api.v1.updates_pb2 import TableUpdate

# What is no card, chip or action. A change to anything else must never be verified.
HARMLESS = {
    "time", "startTime", "endTime", "deadline", "cutDeadline", "turns", "sequence", "faceUp",
    "description", "transactionId", "currency", "tournamentId", "answeredPromptIds",
    "preferences", "advanceAction", "endorsements", "tableChanged", "seatChanged",
    "opening", "lateOpenings", "generation",
}  # fmt: skip
# The house signs each change anew, so these differ whatever the change.
_SIGNED_AGAIN = {"transcript", "signature"}


def mutations_of(script):
    """Functions that each alter a copy of the first hand, with words for what they do."""
    first, last = script.place_of("hand_started"), script.place_of("hand_ended")
    places = [n for n in range(first, last + 1) if isinstance(script.steps[n], TableUpdate)]
    for place, following in zip(places, [*places[1:], None], strict=True):
        yield f"drop {place}", lambda steps, n=place: steps.pop(n)
        yield f"repeat {place}", lambda steps, n=place: steps.insert(n, _copy(steps[n]))
        if following:
            yield f"swap {place}", partial(_swap, place, following)
        for path, change in _changes(script.steps[place]):
            yield f"{change.__name__} {place} {path}", partial(_at, (place, *path), change)


def mutated(script, mutation):
    script = script.copy()
    mutation(script.steps)
    return script.renumbered().signed_again()


def essence(script):
    """The cards, chips and actions that the player is told of, in their order."""
    told = []
    for update in script.updates:
        whole = _without_harmless(MessageToDict(update))
        events, shown = whole.get("events", []), {}
        for ranked in (event["handRanked"] for event in events if "handRanked" in event):
            _ignore_suits_that_serve_as_well(ranked, script)
        for part in whole.get("private", []):
            part.get("prompt", {}).pop("id", None)
            for secret in part.pop("secrets", []):
                index = secret.pop("eventIndex", 0)
                if index < len(events):
                    events[index]["secret"] = secret
            if part.get("holding") or "prompt" in part:
                shown |= part
            elif "holding" in part:
                shown["holding"] = part.get("playerId")
        told += [_as_set(item) for item in (*events, shown) if item]
    # Those who choose at once may do so in any order (D6).
    runs = groupby(told, key=lambda item: "choiceMade" in item)
    return [sorted(map(str, run)) if choosing else list(run) for choosing, run in runs]


def _ignore_suits_that_serve_as_well(ranked, script):
    """Of two kings that a seat can use, either may be named among its best cards."""
    own = [shown for shown in script.told("hand_shown") if shown.seat == ranked.get("seat")]
    usable = {card.name for each in (*own, *script.told("board_dealt")) for card in each.cards}
    named = ranked.get("bestCards", [])
    ranked["bestCards"] = [name[0] if name in usable else name for name in named]


def _as_set(item):
    """Only the cards of a deal have an order."""
    if "cardsDealt" not in item and "boardDealt" not in item:
        for fact in item.values():
            for name in ("cards", "bestCards", "names") if isinstance(fact, dict) else ():
                if isinstance(fact.get(name), list):
                    fact[name].sort(key=str)
    started = item.get("handStarted", {})
    started.get("rake", {}).setdefault("noFlopNoDrop", True)
    for player in started.get("players", ()):
        player.pop("finishingStack", None)
    return item


def _without_harmless(value):
    if isinstance(value, list):
        return [_without_harmless(each) for each in value]
    if not isinstance(value, dict):
        return value
    # A card's name counts, and a player's does not.
    harmless = HARMLESS | ({"name"} if "playerId" in value else set())
    harmless |= _SIGNED_AGAIN if "transcript" in value else set()
    return {key: _without_harmless(each) for key, each in value.items() if key not in harmless}


def _copy(message):
    return type(message).FromString(message.SerializeToString())


def _swap(one, other, items):
    items[one], items[other] = items[other], items[one]


def _at(path, change, steps):
    parent = steps
    for key in path[:-1]:
        parent = parent[key] if isinstance(key, int) else getattr(parent, key)
    change(parent, path[-1])


def _changes(message, path=()):
    for field in message.DESCRIPTOR.fields:
        value, here = getattr(message, field.name), (*path, field.name)
        if field.message_type and field.message_type.GetOptions().map_entry:
            yield here, set_rake_cap if field.name == "caps" else set_option
        elif field.is_repeated:
            for index, item in enumerate(value):
                yield from (((*here, index), change) for change in (drop, repeat, reorder))
                if field.message_type:
                    yield from _changes(item, (*here, index))
                else:
                    yield (*here, index), raise_
        elif not field.message_type:
            yield here, raise_
            if value:
                yield from ((here, change) for change in (clear, lower))
        elif message.HasField(field.name):
            yield here, clear
            yield from _changes(value, here)


def _other(value, step):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + step
    if isinstance(value, float):
        return value + step
    if isinstance(value, bytes):
        return bytes([(value[0] + step) % 256]) + value[1:] if value else b"x"
    suits = "cdhs"
    if len(value) == 2 and value[1] in suits:
        return value[0] + suits[(suits.index(value[1]) + step) % 4]
    return value + " " if value else "As"


def raise_(parent, key):
    if isinstance(key, int):
        parent[key] = _other(parent[key], 1)
    else:
        setattr(parent, key, _other(getattr(parent, key), 1))


def lower(parent, key):
    setattr(parent, key, _other(getattr(parent, key), -1))


def clear(parent, key):
    parent.ClearField(key)


def set_option(parent, key):
    getattr(parent, key)["straddle"] = "on"


def set_rake_cap(parent, key):
    getattr(parent, key)[10] = 1


def _rewrite(items, arrange):
    copies = [_copy(item) if hasattr(item, "DESCRIPTOR") else item for item in items]
    arrange(copies)
    del items[:]
    items.extend(copies)


def drop(items, index):
    del items[index]


def repeat(items, index):
    _rewrite(items, lambda copies: copies.insert(index, copies[index]))


def reorder(items, index):
    _rewrite(items, partial(_swap, index, index - 1))
