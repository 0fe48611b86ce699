"""LobbyService: the live lobby, and a player's own news."""

from dealerd.api.v1 import lobby_pb2 as api
from dealerd.api.v1.lobby_pb2_grpc import LobbyServiceServicer
from dealerd.runtime.checks import check_player_id, check_text
from dealerd.runtime.errors import PermissionDenied
from dealerd.runtime.serving import Context, current_caller
from dealerd_services.table.api.lobby.listing import Selection
from dealerd_services.table.api.lobby.stream import LobbyStreams
from dealerd_services.table.api.news.cursor import Cursor
from dealerd_services.table.api.news.stream import NewsStreams
from dealerd_services.table.api.streams.latest import write_each


def _named_player(player_id: str, what: str) -> str:
    caller = current_caller()
    player_id = player_id and check_player_id(player_id)
    if not caller.is_staff and player_id not in ("", caller.id):
        raise PermissionDenied(f"a player may look only for their own {what}")
    return player_id


class LobbyHandlers(LobbyServiceServicer):
    def __init__(self, lobby: LobbyStreams, news: NewsStreams) -> None:
        self._lobby = lobby
        self._news = news

    async def WatchLobby(self, request: api.WatchLobbyRequest, context: Context) -> None:  # type: ignore[override]
        for field in ("game_id", "currency", "tournament_id"):
            check_text(getattr(request, field), field, longest=63, required=False)
        caller = current_caller()
        selection = Selection(
            viewer=caller.id,
            is_staff=caller.is_staff,
            game_id=request.game_id,
            include_mixes=request.include_mixes,
            limit=request.limit,
            currency=request.currency,
            min_stake=request.min_stake,
            max_stake=request.max_stake,
            with_free_seat=request.with_free_seat,
            mine=request.mine,
            tournament_id=request.tournament_id,
            player_id=_named_player(request.player_id, "tables"),
            include_scheduled=request.include_scheduled,
        )
        await write_each(self._lobby.messages(selection), context)

    async def WatchNews(self, request: api.WatchNewsRequest, context: Context) -> None:  # type: ignore[override]
        caller = current_caller()
        player_id = _named_player(request.player_id, "news") or caller.id
        await write_each(self._news.messages(caller, player_id, Cursor(request.cursor)), context)
