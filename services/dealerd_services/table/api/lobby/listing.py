"""The lobby at one moment, and how it differs from an earlier one for some watcher."""

import itertools
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Final, NamedTuple, TypeAlias

from cachetools import LRUCache

from dealerd.api.v1.lobby_pb2 import WatchLobbyResponse
from dealerd_services.table.store.open_tables import OpenTable
from dealerd_services.table.view import encode_field

_MOST_A_MESSAGE: Final = 500
_MOST_CACHED: Final = 32
_TABLES: Final = WatchLobbyResponse.TABLES_FIELD_NUMBER
_REMOVED: Final = WatchLobbyResponse.REMOVED_TABLE_IDS_FIELD_NUMBER
_MORE: Final = WatchLobbyResponse(more=True).SerializeToString()

_numbers = itertools.count()

_Change: TypeAlias = tuple[str, OpenTable | None, OpenTable | None]


class Selection(NamedTuple):
    """Which tables a watcher gets. `store/lobby.py` has the same rules in SQL."""

    viewer: str = ""
    is_staff: bool = False
    game_id: str = ""
    limit: int = 0
    currency: str = ""
    min_stake: int = 0
    max_stake: int = 0
    with_free_seat: bool = False
    mine: bool = False
    tournament_id: str = ""
    player_id: str = ""
    include_mixes: bool = False
    include_scheduled: bool = False

    def has(self, table: OpenTable) -> bool:
        in_its_mix = self.include_mixes and self.game_id in table.mixed_games
        of_any_kind = not self.tournament_id and (self.mine or bool(self.player_id))
        return (
            (table.admitted is None or self.is_staff or self.viewer in table.admitted)
            and (of_any_kind or table.tournament_id == self.tournament_id)
            and (self.include_scheduled or not table.closed)
            and (not self.mine or self.viewer in table.seated)
            and (not self.player_id or self.player_id in (*table.seated, *table.waiting))
            and (self.game_id in ("", table.game_id) or in_its_mix)
            and self.limit in (0, table.betting_limit)
            and self.currency in ("", table.currency)
            and self.min_stake <= table.stake <= (self.max_stake or table.stake)
            and (table.has_free_seat or not self.with_free_seat)
        )


class Listing:
    """It never changes, so a watcher needs only to remember which one it was last sent."""

    def __init__(self, tables: Mapping[str, OpenTable]) -> None:
        self.tables = tables
        self._number = next(_numbers)
        self._differences: LRUCache[int, _Difference] = LRUCache(_MOST_CACHED)

    def messages_since(self, earlier: "Listing", selection: Selection) -> Sequence[bytes]:
        """Encoded responses, and none if nothing that is selected has changed."""
        if earlier._number not in self._differences:
            self._differences[earlier._number] = _Difference(earlier.tables, self.tables)
        return self._differences[earlier._number].messages(selection)

    def tables_of(self, player_id: str) -> Sequence[str]:
        """Where they sit or wait, in order of id."""
        return self._by_player.get(player_id, ())

    @cached_property
    def _by_player(self) -> dict[str, list[str]]:
        by_player: dict[str, list[str]] = {}
        for table_id in sorted(self.tables):
            table = self.tables[table_id]
            for player_id in {*table.seated, *table.waiting}:
                by_player.setdefault(player_id, []).append(table_id)
        return by_player


EMPTY: Final = Listing({})


class _Difference:
    """Between two listings. Watchers who select the same get the same bytes, made once."""

    def __init__(self, before: Mapping[str, OpenTable], after: Mapping[str, OpenTable]) -> None:
        self._changes: list[_Change] = [
            (table_id, before.get(table_id), after.get(table_id))
            for table_id in sorted(before.keys() | after.keys())
            if before.get(table_id) is not after.get(table_id)
        ]
        self._insiders: set[str] = set()
        for _, *versions in self._changes:
            for table in versions:
                if table is not None and table.admitted:
                    self._insiders.update(table.admitted)
        self._messages: LRUCache[Selection, list[bytes]] = LRUCache(_MOST_CACHED)

    def messages(self, selection: Selection) -> Sequence[bytes]:
        if selection.mine or selection.player_id:
            return self._encode(selection)
        if selection.viewer not in self._insiders:
            selection = selection._replace(viewer="")
        if selection not in self._messages:
            self._messages[selection] = self._encode(selection)
        return self._messages[selection]

    def _encode(self, selection: Selection) -> list[bytes]:
        fields = []
        for table_id, before, after in self._changes:
            shown = before.info if before is not None and selection.has(before) else None
            if after is not None and selection.has(after):
                if after.info != shown:
                    fields.append(encode_field(_TABLES, after.info))
            elif shown is not None:
                fields.append(encode_field(_REMOVED, table_id.encode()))
        starts = range(0, len(fields), _MOST_A_MESSAGE)
        messages = [b"".join(fields[start : start + _MOST_A_MESSAGE]) for start in starts]
        return [message + _MORE for message in messages[:-1]] + messages[-1:]
