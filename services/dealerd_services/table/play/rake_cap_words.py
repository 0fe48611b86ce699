"""Rake caps by the number of players, in words (C4)."""

from collections.abc import Callable, Mapping

from dealerd.api.v1.tables_pb2 import Rake

_FEWEST_PLAYERS = 2


def lower_caps(rake: Rake) -> dict[int, int]:
    """Without the entries that only repeat the cap of a larger hand."""
    return {players: cap for players, cap in rake.caps.items() if cap != rake.cap}


def rake_cap_words(caps: Mapping[int, int], money: Callable[[int], str]) -> str:
    """Such as `1.00 with 2 players, 2.00 with 3-4 players`."""
    words, fewest = [], _FEWEST_PLAYERS
    most_by_cap = {cap: players for players, cap in sorted(caps.items())}
    for cap, most in most_by_cap.items():
        players = f"{fewest}-{most}" if fewest < most else str(most)
        words.append(f"{money(cap)} with {players} players")
        fewest = most + 1
    return ", ".join(words)
