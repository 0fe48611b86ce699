"""One player's cuts at one table."""

import secrets
from typing import Final

from dealerd.api.v1.events_pb2 import HandStarted
from dealerd.fairness import CUT_BYTES, seal_cut

# A seal may still be on its way when a hand starts, so the room can be a few behind.
_SEALS_KEPT: Final = 8
_START_FIELDS: Final = (
    "number", "game_id", "limit", "stakes", "options", "rake", "button", "small_blind_seat",
    "big_blind_seat", "players", "statement", "commitment", "pledge", "mix_turn", "boards",
)  # fmt: skip


def is_same_start(one: HandStarted, other: HandStarted) -> bool:
    return one is other or all(getattr(one, name) == getattr(other, name) for name in _START_FIELDS)


class Cuts:
    """The secrets behind the seals. Each is revealed for one start of one hand, and no other."""

    def __init__(self, table_id: str, player_id: str) -> None:
        self._table_id = table_id
        self._player_id = player_id
        self._secrets: dict[bytes, bytes] = {}
        self._cut: bytes | None = None
        self.bound: HandStarted | None = None
        """The last hand that took one of the seals, as it was before its cut was revealed."""

    def seal(self) -> bytes:
        cut = secrets.token_bytes(CUT_BYTES)
        sealed = seal_cut(self._table_id, self._player_id, cut)
        self._secrets[sealed] = cut
        if len(self._secrets) > _SEALS_KEPT:
            del self._secrets[next(iter(self._secrets))]
        return sealed

    def cut_for(self, started: HandStarted) -> bytes | None:
        """The cut that this hand has sealed. From now on it serves only this very start."""
        if self.bound is not None and self.bound.number == started.number:
            return self._cut if is_same_start(self.bound, started) else None
        for stated in started.statement.seats:
            if stated.player_id == self._player_id and stated.sealed_cut in self._secrets:
                self.bound = started
                self._cut = self._secrets.pop(stated.sealed_cut)
                return self._cut
        return None
