"""TableService: the lobby, and a player's commands and streams."""

import math
import time
from collections.abc import AsyncIterator
from functools import cache
from typing import NoReturn, Protocol

from msgspec import UNSET
from msgspec.structs import replace

from dealerd.api.v1 import games_pb2, updates_pb2
from dealerd.api.v1 import table_service_pb2 as api
from dealerd.api.v1.table_service_pb2_grpc import TableServiceServicer
from dealerd.formats.game_messages import LIMIT_NUMBERS
from dealerd.poker import catalogue
from dealerd.poker.bomb_pots import BOMB_POTS
from dealerd.poker.configuration import info_of
from dealerd.runtime.access import AccessControl
from dealerd.runtime.checks import check_player_id, check_request_id, check_slug, check_text
from dealerd.runtime.database import Pool
from dealerd.runtime.errors import PermissionDenied, Unavailable
from dealerd.runtime.paging import decode_page_token, encode_page_token, page_size
from dealerd.runtime.peers import THROUGH_WEB
from dealerd.runtime.play_socket import PlaySocket
from dealerd.runtime.serving import Context, current_caller
from dealerd_services.table import formats
from dealerd_services.table.api import requests
from dealerd_services.table.api.streams.play import PlayCommands
from dealerd_services.table.api.streams.renewals import Renewals
from dealerd_services.table.api.streams.subscriptions import Streams
from dealerd_services.table.play import commands
from dealerd_services.table.play.answers import Answer
from dealerd_services.table.play.commands import Command
from dealerd_services.table.refusals import NotDealersChoice
from dealerd_services.table.replica.router import Router
from dealerd_services.table.replica.web_outages import WebOutages
from dealerd_services.table.store import lobby

LARGEST_PAGE = 200


class _AtTable(Protocol):
    table_id: str


class _Identified(Protocol):
    request_id: str


def identity(request: _Identified) -> tuple[str, str]:
    return current_caller().id, check_request_id(request.request_id)


def _cards_from() -> commands.CardsFrom:
    return current_caller().cards_from or UNSET


def _check_would_get_cards() -> None:
    """Or the player would pay a blind for a hand that they can neither see nor play."""
    seconds = current_caller().cards_from - time.time()
    if seconds > 0:
        raise Unavailable(
            f"your sign-in takes effect in {math.ceil(seconds)} s: repeat the call then",
            retry_after_ms=math.ceil(seconds * 1000),
        )


class TableHandlers(TableServiceServicer):
    def __init__(
        self,
        pool: Pool,
        router: Router,
        streams: Streams,
        renewals: Renewals,
        web: WebOutages,
        access: AccessControl,
    ) -> None:
        self._pool = pool
        self._router = router
        self._streams = streams
        self._renewals = renewals
        self._web = web
        self._access = access

    async def _ask(self, request: _AtTable, command: Command) -> Answer:
        return await self._router.ask(check_slug(request.table_id, "table_id"), command)

    async def ListGames(
        self, request: api.ListGamesRequest, context: Context
    ) -> api.ListGamesResponse:
        return _games()

    async def ListTables(
        self, request: api.ListTablesRequest, context: Context
    ) -> api.ListTablesResponse:
        for field in ("game_id", "currency", "tournament_id"):
            check_text(getattr(request, field), field, longest=63, required=False)
        caller = current_caller()
        player_id = request.player_id and check_player_id(request.player_id)
        if not caller.is_staff and player_id not in ("", caller.id):
            raise PermissionDenied("a player may look only for their own tables")
        size = page_size(request.page_size, largest=LARGEST_PAGE)
        [after] = decode_page_token(request.page_token, str) or [""]
        tables = await lobby.list_tables(self._pool, request, caller, after, size + 1)
        token = encode_page_token(tables[size - 1].id) if len(tables) > size else ""
        return api.ListTablesResponse(tables=tables[:size], next_page_token=token)

    async def GetTable(
        self, request: api.GetTableRequest, context: Context
    ) -> api.GetTableResponse:
        caller = current_caller()
        look = commands.Look(
            (caller.id,),
            entering=() if caller.is_staff else (caller.id,),
            cards_from={caller.id: caller.cards_from} if caller.cards_from else UNSET,
        )
        answer = await self._ask(request, look)
        snapshot = updates_pb2.TableSnapshot.FromString(answer.snapshot)
        if answer.delay:
            undelayed = updates_pb2.TableSnapshot(table=snapshot.table, waitlist=snapshot.waitlist)
            # An admin needs the hand's number to void it, and its start shows no card.
            if caller.is_staff and snapshot.HasField("hand"):
                undelayed.hand.start.CopyFrom(snapshot.hand.start)
            snapshot = undelayed
        return api.GetTableResponse(snapshot=snapshot)

    async def Watch(self, request: api.WatchRequest, context: Context) -> None:  # type: ignore[override]
        with self._streams.open(single=True) as subscriptions:
            await subscriptions.watch(request, [current_caller()])
            if THROUGH_WEB in (context.invocation_metadata() or ()):
                await self._web.note_watch(current_caller().id, request.table_id)
            await subscriptions.buffer.write_to(context)

    async def Play(self, requests: AsyncIterator[api.PlayRequest], context: Context) -> None:  # type: ignore[override]
        with self._streams.open(single=False) as subscriptions:
            web = self._web if THROUGH_WEB in (context.invocation_metadata() or ()) else None
            stream = PlayCommands(current_caller(), subscriptions, self._router, self._access, web)
            subscriptions.spawn(stream.read(requests))
            try:
                await subscriptions.buffer.write_to(context)
            finally:
                stream.close()

    async def play_on_socket(self, socket: PlaySocket) -> NoReturn:
        with self._streams.open(single=False) as subscriptions:
            stream = PlayCommands(current_caller(), subscriptions, self._router, self._access)
            subscriptions.spawn(stream.read(socket.requests(stream.take_at_once)))
            try:
                await subscriptions.buffer.push_to(socket, self._streams.pushes)
            finally:
                stream.close()

    async def RenewStream(
        self, request: api.RenewStreamRequest, context: Context
    ) -> api.RenewStreamResponse:
        stream_id = check_request_id(request.stream_id, "stream_id")
        await self._renewals.renew(current_caller(), stream_id)
        return api.RenewStreamResponse()

    async def Sit(self, request: api.SitRequest, context: Context) -> api.SitResponse:
        _check_would_get_cards()
        command = commands.Sit(
            *identity(request),
            current_caller().name,
            request.buy_in,
            request.seat,
            requests.preferences_from(request.preferences, self._router.format),
            requests.check_cut(request.sealed_cut, "sealed_cut"),
        )
        answer = await self._ask(request, command)
        return api.SitResponse(sequence=answer.sequence, seat=answer.seat)

    async def AddChips(
        self, request: api.AddChipsRequest, context: Context
    ) -> api.AddChipsResponse:
        answer = await self._ask(request, commands.AddChips(*identity(request), request.amount))
        return api.AddChipsResponse(sequence=answer.sequence)

    async def Leave(self, request: api.LeaveRequest, context: Context) -> api.LeaveResponse:
        command = commands.Leave(*identity(request), request.after_hand, _cards_from())
        answer = await self._ask(request, command)
        return api.LeaveResponse(sequence=answer.sequence)

    async def SitOut(self, request: api.SitOutRequest, context: Context) -> api.SitOutResponse:
        answer = await self._ask(request, commands.SitOut(*identity(request)))
        return api.SitOutResponse(sequence=answer.sequence)

    async def SitIn(self, request: api.SitInRequest, context: Context) -> api.SitInResponse:
        _check_would_get_cards()
        command = commands.SitIn(*identity(request))
        if request.HasField("seen_sequence") and self._router.format >= formats.NEW_TERMS:
            command = replace(command, seen_sequence=request.seen_sequence)
        answer = await self._ask(request, command)
        return api.SitInResponse(sequence=answer.sequence)

    async def SetPreferences(
        self, request: api.SetPreferencesRequest, context: Context
    ) -> api.SetPreferencesResponse:
        preferences = requests.preferences_from(request.preferences, self._router.format)
        command = commands.SetPreferences(*identity(request), preferences, _cards_from())
        answer = await self._ask(request, command)
        return api.SetPreferencesResponse(sequence=answer.sequence)

    async def ChooseGame(
        self, request: api.ChooseGameRequest, context: Context
    ) -> api.ChooseGameResponse:
        command = commands.ChooseGame(*identity(request), requests.chosen_game_from(request))
        if self._router.format < formats.OWN_MIXES:
            raise NotDealersChoice("no table has dealer's choice until the upgrade is complete")
        return api.ChooseGameResponse(sequence=(await self._ask(request, command)).sequence)

    async def JoinWaitlist(
        self, request: api.JoinWaitlistRequest, context: Context
    ) -> api.JoinWaitlistResponse:
        command = commands.JoinWaitlist(*identity(request), current_caller().name)
        return api.JoinWaitlistResponse(sequence=(await self._ask(request, command)).sequence)

    async def LeaveWaitlist(
        self, request: api.LeaveWaitlistRequest, context: Context
    ) -> api.LeaveWaitlistResponse:
        answer = await self._ask(request, commands.LeaveWaitlist(*identity(request)))
        return api.LeaveWaitlistResponse(sequence=answer.sequence)

    async def Act(self, request: api.ActRequest, context: Context) -> api.ActResponse:
        caller = current_caller()
        answer = await self._ask(request, requests.act_from(request, caller.id, caller.cards_from))
        return api.ActResponse(sequence=answer.sequence)

    async def ActInAdvance(
        self, request: api.ActInAdvanceRequest, context: Context
    ) -> api.ActInAdvanceResponse:
        chosen = requests.pre_action_from(request.action)
        command = commands.ActInAdvance(
            *identity(request), request.seen_sequence, chosen, cards_from=_cards_from()
        )
        if request.quiet and self._router.format >= formats.QUIET_FACTS:
            command = replace(command, quiet=True)
        answer = await self._ask(request, command)
        return api.ActInAdvanceResponse(sequence=answer.sequence, quiet=answer.quiet)

    async def ShowCards(
        self, request: api.ShowCardsRequest, context: Context
    ) -> api.ShowCardsResponse:
        command = commands.ShowCards(*identity(request), request.hand_number, _cards_from())
        return api.ShowCardsResponse(sequence=(await self._ask(request, command)).sequence)

    async def Cut(self, request: api.CutRequest, context: Context) -> api.CutResponse:
        answer = await self._ask(request, requests.cut_from(request, current_caller().id))
        return api.CutResponse(sequence=answer.sequence)


@cache
def _games() -> api.ListGamesResponse:
    response = api.ListGamesResponse()
    for game in (*catalogue(), *map(info_of, BOMB_POTS.values())):
        listed = response.bomb_pots if game.id in BOMB_POTS else response.games
        listed.add(
            id=game.id,
            name=game.name,
            description=game.description,
            min_seats=game.min_seats,
            max_seats=game.max_seats,
            limits=[LIMIT_NUMBERS[limit] for limit in game.limits],
            default_limit=LIMIT_NUMBERS[game.default_limit],
            options=[
                games_pb2.GameOption(
                    name=option.name,
                    description=option.description,
                    values=option.values,
                    default_value=option.default,
                )
                for option in game.options
            ],
            rotation=game.rotation,
            high_wild_ranks=game.high_wild_ranks,
            low_wild_ranks=game.low_wild_ranks,
        )
    return response
