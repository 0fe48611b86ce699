"""Wires the table service."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Callable, Collection
from datetime import timedelta
from functools import partial

import structlog
from nats.aio.msg import Msg

from dealerd.api.v1 import equity_pb2, tournament_service_pb2, wallet_pb2
from dealerd.api.v1.admin_pb2_grpc import add_AdminServiceServicer_to_server
from dealerd.api.v1.chat_service_pb2_grpc import add_ChatServiceServicer_to_server
from dealerd.api.v1.hands_pb2_grpc import add_HandServiceServicer_to_server
from dealerd.api.v1.lobby_pb2_grpc import add_LobbyServiceServicer_to_server
from dealerd.api.v1.seating_pb2_grpc import add_SeatingServiceServicer_to_server
from dealerd.api.v1.table_service_pb2_grpc import add_TableServiceServicer_to_server
from dealerd.api.v1.web_pb2_grpc import add_WebReportServiceServicer_to_server
from dealerd.runtime.bus import TABLES_STREAM, Bus
from dealerd.runtime.database import Pool, open_database
from dealerd.runtime.errors import CannotStart
from dealerd.runtime.generations import Generations
from dealerd.runtime.incarnation_fence import IncarnationFence
from dealerd.runtime.keys import Keyring
from dealerd.runtime.ledger import LedgerClient
from dealerd.runtime.limits import RefusedPurchases
from dealerd.runtime.lost_events import LostEventSearch
from dealerd.runtime.outbox import OutboxRelay
from dealerd.runtime.peers import Peer
from dealerd.runtime.serving import Server, serve
from dealerd.runtime.standings_feeds import sign_in_feed, wallet_bar_feed
from dealerd_services.table.api.admin_handlers import AdminHandlers
from dealerd_services.table.api.chat_handlers import ChatHandlers
from dealerd_services.table.api.hand_handlers import HandHandlers
from dealerd_services.table.api.lobby.mirror import LobbyMirror
from dealerd_services.table.api.lobby.stream import LobbyStreams
from dealerd_services.table.api.lobby_handlers import LobbyHandlers
from dealerd_services.table.api.news.stream import NewsStreams
from dealerd_services.table.api.news.subscribers import Subscribers
from dealerd_services.table.api.seating_handlers import SeatingHandlers
from dealerd_services.table.api.streams.chat_feed import ChatFeed
from dealerd_services.table.api.streams.heartbeats import Heartbeats
from dealerd_services.table.api.streams.presence_feed import PresenceFeed
from dealerd_services.table.api.streams.renewals import Renewals
from dealerd_services.table.api.streams.seat_finder import SeatFinder
from dealerd_services.table.api.streams.subscriptions import Streams
from dealerd_services.table.api.streams.watch import Sources
from dealerd_services.table.api.table_handlers import TableHandlers
from dealerd_services.table.api.web_handlers import WebHandlers
from dealerd_services.table.chat.store import ChatStore, read_seatings
from dealerd_services.table.play.ports import Ports
from dealerd_services.table.replica.bar_reviews import BarReviews
from dealerd_services.table.replica.clients import RemoteDealer, RemoteEvaluator, RemoteWallet
from dealerd_services.table.replica.context import ActorContext
from dealerd_services.table.replica.fanout import Fanout
from dealerd_services.table.replica.host import Host
from dealerd_services.table.replica.leases import Leases
from dealerd_services.table.replica.messaging import NUDGES
from dealerd_services.table.replica.paces import Paces
from dealerd_services.table.replica.presence import RoomPresence
from dealerd_services.table.replica.roll_call import RollCall
from dealerd_services.table.replica.router import Router
from dealerd_services.table.replica.stalls import Stalls
from dealerd_services.table.replica.twin_keeper import Ask, Read, TwinKeeper
from dealerd_services.table.replica.web_outages import WebOutages
from dealerd_services.table.roster import passing_on
from dealerd_services.table.roster.reporter import Reporter
from dealerd_services.table.roster.stored_players import StoredPlayers
from dealerd_services.table.settings import TableSettings
from dealerd_services.table.signer import ReceiptSigner
from dealerd_services.table.store import lobby
from dealerd_services.table.store.hand_archive import HandArchive
from dealerd_services.table.store.journal import PostgresJournal
from dealerd_services.table.store.open_tables import read_open_tables
from dealerd_services.table.store.retention import trim_periodically
from dealerd_services.table.store.sealed import Sealer
from dealerd_services.table.store.standings_copy import StandingsCopy

log = structlog.get_logger()

_PACKAGE = "dealerd_services.table"
_QUIET_SECONDS = 5
# One connection for the journal and one for the lease. Their plans are made once, perhaps while
# the tables are tiny, and must still be right when those have grown.
_WRITER = {"enable_seqscan": "off", "plan_cache_mode": "force_generic_plan"}


async def wire(
    server: Server,
    settings: TableSettings,
    new_host: Callable[[ActorContext, Paces], Host] = Host,
    new_twin_keeper: Callable[[Read, Ask], TwinKeeper] = TwinKeeper,
) -> None:
    keyring = Keyring(settings.journal_keys.get_secret_value())
    signer = ReceiptSigner(keyring)
    paces = Paces(settings.busy_tables)
    dealer, evaluator, wallet_peer = _connect_peers(server, settings, signer.public_key, paces)
    generations = Generations("tables")
    connect = partial(open_database, settings, "tables", _PACKAGE, on_connect=generations.check)
    pool = await server.enter(connect())
    writer = await server.enter(connect(server_settings=_WRITER))
    await generations.start(pool)
    chat = ChatStore(pool, settings.chat_lines_per_minute)
    player_peer = _connect_players(server, settings, pool, wallet_peer, chat)
    ledger = LedgerClient(wallet_peer, IncarnationFence(generations, pool))
    bus = Bus(settings, "table")
    sealer = Sealer(keyring)
    relay = OutboxRelay(pool, bus, "tables", TABLES_STREAM)
    leases = Leases(writer, generations, settings.lease_seconds)
    journal = PostgresJournal(
        pool, writer, generations, lambda: leases.id, relay.nudge, paces.journal
    )
    fanout = Fanout(bus, leases, journal, sealer)
    web = WebOutages(pool)
    presence = RoomPresence(fanout, leases, web, bus, keyring)
    wallet = RemoteWallet(ledger, lambda: leases.incarnation, paces)
    standings = server.access.standings
    ports = Ports(
        dealer, evaluator, wallet, presence, signer, time.time, _lot, settings.fast, standings
    )
    refused = RefusedPurchases(settings.player_calls_per_second)
    host = new_host(
        ActorContext(ports, journal, sealer, leases, fanout, refused, settings.idle_seconds), paces
    )
    await _follow_standings(server, pool, generations, wallet_peer, player_peer)
    reviews = BarReviews(host, standings, partial(lobby.tables_holding, pool))
    router = Router(host, leases, bus, keyring)
    stalls = Stalls(pool, host, leases, presence, web)
    sources = Sources(router, fanout, journal, sealer, pool)
    streams = Streams(
        sources,
        SeatFinder(pool),
        Heartbeats(),
        settings.max_stream_backlog_bytes,
        _serve_chat(server, settings, chat, ChatFeed(pool, bus), router),
        _serve_presence(server, pool, RollCall(fanout, leases, bus, keyring)),
    )
    archive = HandArchive(settings.hand_archive)
    await server.enter(contextlib.aclosing(archive))
    await server.enter(contextlib.aclosing(journal))
    await server.enter(contextlib.aclosing(router))

    renewals = Renewals(server.streams, server.access, leases, bus, keyring)
    tables = TableHandlers(pool, router, streams, renewals, web, server.access)
    server.add(add_TableServiceServicer_to_server, tables)
    if settings.websocket_listen is not None:
        server.add_sockets(settings.websocket_listen, tables.play_on_socket)
    server.add(add_AdminServiceServicer_to_server, AdminHandlers(pool, router, ledger))
    hands = HandHandlers(pool, archive, sealer, dealer, _connect_tournaments(server, settings))
    server.add(add_HandServiceServicer_to_server, hands)
    server.add(add_SeatingServiceServicer_to_server, SeatingHandlers(pool, router, stalls))
    server.add(add_WebReportServiceServicer_to_server, WebHandlers(web))
    _serve_lobby(server, pool, generations, fanout, router)
    server.depends_on("postgres", leases.is_live)
    server.depends_on("nats", bus.ping, required=False)
    server.on_drain(leases.hand_over)

    journal_life = timedelta(days=settings.journal_retention_days)
    request_life = timedelta(days=settings.request_retention_days)
    for work in (
        bus.run(),
        relay.run(),
        generations.run(pool),
        LostEventSearch(pool, bus, generations, TABLES_STREAM).run(),
        _share_shards(leases, host, fanout, bus, pool),
        reviews.run(),
        new_twin_keeper(partial(lobby.read_tables, pool), router.ask).run(host),
        router.serve(),
        renewals.serve(),
        presence.serve(),
        web.run(),
        stalls.report_periodically(),
        fanout.send_to_peers(),
        fanout.follow_peers(),
        streams.seat_finder.run(),
        streams.heartbeats.run(),
        host.measure_periodically(),
        trim_periodically(pool, journal_life, request_life),
    ):
        server.spawn(work)
    await _wait_for_format(server, leases)


async def _wait_for_format(server: Server, leases: Leases) -> None:
    """A call that came sooner would be refused or cut down, as it is during an upgrade."""
    waits = [asyncio.create_task(event.wait()) for event in (leases.format_read, server.failed)]
    try:
        while not any(wait.done() for wait in waits):
            done, _ = await asyncio.wait(
                waits, timeout=_QUIET_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
            if not done:
                log.warning("waiting for the database to give this replica a lease")
    finally:
        for wait in waits:
            wait.cancel()
    if not leases.format_read.is_set():
        raise CannotStart("this replica failed before it joined the room: its log has the cause")


def _serve_lobby(
    server: Server, pool: Pool, generations: Generations, fanout: Fanout, router: Router
) -> None:
    mirror = LobbyMirror(partial(read_open_tables, pool), lambda: generations.incarnation)
    subscribers = Subscribers(mirror, fanout, router.ask, pool)
    handlers = LobbyHandlers(LobbyStreams(mirror), NewsStreams(mirror, subscribers, pool))
    server.add(add_LobbyServiceServicer_to_server, handlers)
    server.spawn(mirror.run())
    server.spawn(subscribers.run())


def _serve_chat(
    server: Server, settings: TableSettings, store: ChatStore, feed: ChatFeed, router: Router
) -> ChatFeed:
    standings = server.access.standings
    handlers = ChatHandlers(
        store, router, standings, feed.nudge_all, spectators_chat=settings.spectator_chat
    )
    server.add(add_ChatServiceServicer_to_server, handlers)
    server.spawn(feed.run())
    server.spawn(feed.hear_nudges())
    server.spawn(store.trim_periodically(timedelta(days=settings.chat_retention_days)))
    return feed


def _serve_presence(server: Server, pool: Pool, roll_call: RollCall) -> PresenceFeed:
    feed = PresenceFeed(partial(read_seatings, pool), roll_call.call)
    server.spawn(roll_call.serve())
    server.spawn(feed.run())
    return feed


def _connect_peers(
    server: Server, settings: TableSettings, receipt_key: bytes, paces: Paces
) -> tuple[RemoteDealer, RemoteEvaluator, Peer]:
    """Without a peer, tables wait and clients stay connected, so none decides readiness."""
    dealer, evaluator, wallet = map(server.peer, ("dealer", "evaluator", "wallet"))
    for peer in (dealer, evaluator, wallet):
        server.depends_on(peer.name, peer.ping, required=False)
    server.pass_on(wallet_pb2.DESCRIPTOR.services_by_name["WalletService"], wallet)
    server.pass_on(equity_pb2.DESCRIPTOR.services_by_name["EquityService"], evaluator)
    return (
        RemoteDealer(dealer, receipt_key, paces.dealer),
        RemoteEvaluator(evaluator, paces.evaluator),
        wallet,
    )


def _connect_tournaments(server: Server, settings: TableSettings) -> Peer | None:
    if not settings.tournament_address:
        return None
    peer = server.peer("tournament")
    server.pass_on(tournament_service_pb2.DESCRIPTOR.services_by_name["TournamentService"], peer)
    return peer


def _connect_players(
    server: Server, settings: TableSettings, pool: Pool, wallet: Peer, chat: ChatStore
) -> Peer | None:
    """The player service is optional, and play never waits for it."""
    if not settings.player_address:
        server.add_handlers(passing_on.PLAYERS.full_name, passing_on.handlers_while_off())
        return None
    players = server.peer("player")
    server.depends_on(players.name, players.ping, required=False)
    visitors = server.access.visitors
    reporter, stored = Reporter(players, visitors), StoredPlayers(pool, wallet)
    handlers = passing_on.player_handlers(players, stored, reporter, pool, chat)
    server.add_handlers(passing_on.PLAYERS.full_name, handlers)
    server.add_handlers(passing_on.WALLET.full_name, passing_on.deposit_handlers(wallet, visitors))
    server.spawn(reporter.run())
    server.spawn(reporter.backfill_when_due(stored.pages))
    return players


async def _follow_standings(
    server: Server, pool: Pool, generations: Generations, wallet: Peer, players: Peer | None
) -> None:
    """It starts from the stored copy, and so waits for neither service."""
    standings = server.access.standings
    bars = wallet_bar_feed(standings, wallet)
    sign_ins = sign_in_feed(standings, players) if players else None
    copy = StandingsCopy(pool, generations, standings)
    await copy.load()
    server.spawn(copy.run(lambda: sign_ins is not None and sign_ins.is_silent))
    server.spawn(bars.run())
    if sign_ins is not None:
        server.spawn(sign_ins.run())


async def _share_shards(leases: Leases, host: Host, fanout: Fanout, bus: Bus, pool: Pool) -> None:
    async def load(shards: Collection[int]) -> None:
        host.wake(await lobby.busy_tables(pool, shards))

    async def announce() -> None:
        fanout.nudge()
        await bus.publish(NUDGES, leases.id.encode())

    async def nudged(message: Msg) -> None:
        if message.data != leases.id.encode():
            leases.nudge()
            fanout.nudge()

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(bus.subscribe(NUDGES, nudged))
        await leases.run(load, host.unload, announce)


def _lot() -> int:
    return secrets.randbits(32)


def main() -> None:
    serve("table", TableSettings, wire)
