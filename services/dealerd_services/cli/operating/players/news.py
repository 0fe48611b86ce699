"""`dealerd player news`."""

import contextlib
import sys
from typing import Annotated, Final

import typer

from dealerd.api.v1 import events_pb2
from dealerd.api.v1 import lobby_pb2 as api
from dealerd.client import Player
from dealerd.formats.story import format_chips
from dealerd_services.cli.common.clients import open_client, open_patient_operator
from dealerd_services.cli.common.connection import RoomConnection, reaches_room
from dealerd_services.cli.common.kept_session import KeptSession
from dealerd_services.cli.common.options import Json
from dealerd_services.cli.common.output import clock_time, plain, print_json_line, say
from dealerd_services.cli.common.players import ExactId
from dealerd_services.cli.operating.players.calls import PlayerOrSelf, player_or_self
from dealerd_services.table.play.setting_words import describe_change

_CAUSES: Final = {
    events_pb2.LEAVE_CAUSE_LEFT: "left",
    events_pb2.LEAVE_CAUSE_ABSENT: "away for too long",
    events_pb2.LEAVE_CAUSE_KICKED: "removed by staff",
    events_pb2.LEAVE_CAUSE_TABLE_CLOSED: "the table closed",
    events_pb2.LEAVE_CAUSE_BUY_IN_REFUSED: "the buy-in was refused",
    events_pb2.LEAVE_CAUSE_TOURNAMENT: "the tournament's move",
}
_SENTENCES: Final = {
    api.NEWS_KIND_TURN: "Your turn at {table}, until {deadline}.",
    api.NEWS_KIND_SEAT_HELD: "A seat at {table} is held for you until {deadline}.",
    api.NEWS_KIND_CASHED_OUT: "Cashed out of {table} with {chips}: {cause}.",
    api.NEWS_KIND_LEFT: "No longer at {table}: {cause}.",
    api.NEWS_KIND_TOURNAMENT_STARTED: "{tournament} starts: seat {seat} at {table}, with {chips}.",
    api.NEWS_KIND_MOVED: "Moved to seat {seat} at {table}, with {chips}.",
    api.NEWS_KIND_KNOCKED_OUT: "Knocked out of {tournament}.",
    api.NEWS_KIND_TOURNAMENT_ENDED: "{tournament} is over.",
    api.NEWS_KIND_TERMS_CHANGED: "New terms at {table}, to agree to by sitting in: {changes}.",
}


@reaches_room
async def news(
    room: RoomConnection,
    player: PlayerOrSelf = "",
    follow: Annotated[bool, typer.Option("--follow", help="Go on until Ctrl-C.")] = False,
    exact_id: ExactId = False,
    as_json: Json = False,
) -> None:
    """Show a week's cash-outs, moves and new terms, and your own seats, turns and held seats."""
    # A session renews its token, as a long follow needs.
    session = None if player or room.given_token else KeptSession(room).load()
    room, found = await player_or_self(room, player, exact_id)
    async with open_client(room, session) if session else open_patient_operator(room) as client:
        if not follow:
            _print(await present_news(client, found.id), as_json, is_first=True)
            return
        is_first = True
        async for message in client.news(player_id=found.id):
            _print(message, as_json, is_first)
            is_first = False


async def present_news(client: Player, player_id: str) -> api.WatchNewsResponse:
    async with contextlib.aclosing(client.news(player_id=player_id)) as messages:
        return await anext(messages)


def _print(message: api.WatchNewsResponse, as_json: bool, is_first: bool) -> None:
    if as_json:
        print_json_line(message)
        return
    for item in message.news:
        if item.kind in _SENTENCES:
            say(f"{clock_time(item.time)}  {_sentence(item)}")
    if is_first:
        for place in message.places:
            say(_describe(place))
        if not message.news:
            say("No news.")
    sys.stdout.flush()


def _sentence(item: api.News) -> str:
    return _SENTENCES[item.kind].format(
        table=item.table.id,
        tournament=item.table.tournament_id,
        seat=item.seat,
        chips=_amount(item.chips, item.table),
        cause=_CAUSES.get(item.cause, "no reason is known"),
        deadline=clock_time(item.deadline),
        changes="; ".join(map(describe_change, item.new_terms.changes)),
    )


def _describe(place: api.Place) -> str:
    if place.unreachable:
        return f"{place.table.id} does not answer."
    if not place.seat:
        return f"Number {place.queue_position} in line for {place.table.id}."
    status = plain(place)["status"].replace("_", " ")
    if place.HasField("new_terms"):
        status += ", and asked to agree to new terms"
    return f"Seat {place.seat} at {place.table.id}: {_amount(place.chips, place.table)}, {status}."


def _amount(chips: int, table: api.NewsTable) -> str:
    return f"{format_chips(chips, table.currency_decimals)} {table.currency or 'chips'}"
