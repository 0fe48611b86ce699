"""Players and tables of one test's own, in a room that others may share."""

import asyncio
import contextlib
import secrets
import time

import pytest

from dealerd.api.v1 import admin_pb2
from dealerd.api.v1.hands_pb2 import AuditHandRequest
from dealerd.api.v1.prompts_pb2 import Action, CardNames
from dealerd.api.v1.table_service_pb2 import GetTableRequest
from dealerd.api.v1.tables_pb2 import TableConfig, Timing
from dealerd.api.v1.wallet_pb2 import DepositRequest, GetBalanceRequest
from dealerd.client import Client, Refused
from dealerd.formats.game_messages import LIMIT_NUMBERS, stakes_message
from dealerd.formats.phh import read_sections, replay_hand, write_hand
from dealerd.poker import stakes_of_size
from dealerd.runtime.tokens import mint_session_token
from dealerd_services.local_room.keyfiles import SESSION_KEY
from tests.support.waiting import wait_until

RESHUFFLED = "the reshuffled cards were ordered by cuts that the house already knew"
FUNDS = 1_000_000
UNHURRIED = {"action_seconds": 600, "cut_seconds": 30, "return_window_seconds": 0}


@contextlib.contextmanager
def refused(reason, text=""):
    with pytest.raises(Refused) as raised:
        yield raised
    assert (raised.value.reason, text in raised.value.message) == (reason, True), raised.value


def table_config(game, limit=None, size=10, timing=None, **config):
    if game == "mix":
        stakes = stakes_of_size("holdem", limit, size)
    else:
        stakes = stakes_of_size(game, limit, size, options=config.get("options", {}))
    return TableConfig(
        game_id=game,
        limit=LIMIT_NUMBERS[limit],
        timing=Timing(**UNHURRIED | (timing or {})),
        **{"stakes": stakes_message(stakes)} | config,
    )


class Club:
    def __init__(self, room, **client_options):
        self.room = room
        self.options = client_options
        self._clients = contextlib.AsyncExitStack()

    async def __aenter__(self):
        self.staff = await self.client(self.room.token("boss", "admin", "auditor"))
        return self

    async def __aexit__(self, *_):
        await self._clients.aclose()

    def unique(self, name):
        return f"{name}-{secrets.token_hex(4)}"

    async def client(self, token, address=None, **options):
        address = address or ",".join(self.room.addresses())
        return await self._clients.enter_async_context(
            Client(address, token, **self.options | options)
        )

    async def player(self, name="player", funds=FUNDS, **options):
        """On a connection of their own, so that they are sent nobody else's cards."""
        player_id = self.unique("player")
        if funds:
            deposit = DepositRequest(
                player_id=player_id, currency="PLAY", amount=funds, reason="test"
            )
            await self.staff.wallet.Deposit(deposit)
        return await self.client(self.room.token(player_id, name=name), **options)

    def session(self, player_id, cards_from):
        """A token as the player service gives for a link, without that service knowing of it."""
        key, expiry = self.room.folder.keys[SESSION_KEY], int(time.time()) + 3600
        return mint_session_token(
            key, player_id, "", link=1, cards_from=cards_from, expires_at=expiry
        )

    async def players(self, count, **options):
        return await asyncio.gather(*(self.player(f"P{n + 1}", **options) for n in range(count)))

    async def table(self, game="holdem", limit=None, size=10, timing=None, paused=False, **config):
        table_id = self.unique(game)
        config = table_config(game, limit, size, timing, **config)
        await self.manage("CreateTable", table_id, config=config)
        if paused:
            await self.manage("PauseTable", table_id)
        return table_id

    async def manage(self, method, table_id, **fields):
        request = getattr(admin_pb2, f"{method}Request")(table_id=table_id, reason="test", **fields)
        return (await getattr(self.staff.admin, method)(request)).table

    async def game(self, *stacks, preferences=None, **table):
        """A table with a player in each of its first seats, and its first hand dealt."""
        limits = {"min_buy_in": 1, "max_buy_in": 0}
        table_id = await self.table(paused=True, **limits | table)
        players = await self.players(len(stacks))
        seats = [
            await player.sit(table_id, stack, seat=number, preferences=preferences)
            for number, (player, stack) in enumerate(zip(players, stacks, strict=True), 1)
        ]
        game = Game(self, table_id, players, seats)
        await self.manage("ResumeTable", table_id)
        return game

    async def snapshot(self, table_id):
        return (await self.staff.tables.GetTable(GetTableRequest(table_id=table_id))).snapshot

    async def balance(self, player):
        found = await self.staff.wallet.GetBalance(GetBalanceRequest(player_id=player.id))
        return sum(balance.available for balance in found.balances)

    async def audit_hand(self, table_id, number):
        request = AuditHandRequest(table_id=table_id, number=number, reason="test")
        return await self.staff.hands.AuditHand(request)

    async def problems(self, table_id):
        audited = await self.staff.admin.AuditRoom(admin_pb2.AuditRoomRequest(table_ids=[table_id]))
        return [problem for problem in audited.problems if table_id in problem]


class Game:
    """Plays a table by script, through each player's own client."""

    def __init__(self, club, table_id, players, seats):
        self.club = club
        self.id = table_id
        self.players = players
        self.seats = seats
        self.hands = []
        self._watched = {}
        for seat in seats:
            self.listen(seat)

    def listen(self, seat):
        def keep(hand):
            if hand.summary.number not in self._watched:
                self._watched[hand.summary.number] = seat.state.sequence
                self.hands.append(hand)

        seat.on_hand(keep)

    async def join(self, stack, number, **options):
        player = await self.club.player()
        seat = await player.sit(self.id, stack, seat=number, **options)
        self.players.append(player)
        self.seats.append(seat)
        self.listen(seat)
        return seat

    def at(self, number):
        return next(seat for seat in self.seats if seat.seat and seat.seat.seat == number)

    def player_at(self, seat):
        return self.players[self.seats.index(seat)]

    async def turn(self):
        """The seat that is to act, once every client has caught up with the table."""
        return await wait_until(self._prompted, "a prompt")

    def _prompted(self):
        watching = [seat for seat in self.seats if not seat.closed]
        if len({seat.state.sequence for seat in watching}) == 1:
            return next((seat for seat in watching if seat.prompt), None)
        return None

    async def start(self):
        """How the hand in play began."""
        return (await self.turn()).state.hand

    async def play(self, script):
        """Such as "raise 30, fold, call", for whoever is to act."""
        for verb, *amount in map(str.split, script.split(",")):
            seat = await self.turn()
            await (seat.raise_to(int(*amount)) if amount else getattr(seat, verb)())

    async def finish(self, folding=False):
        """Check and call, or fold, to the end of the hand in play."""
        number = (await self.start()).number
        while True:
            await wait_until(lambda: number in self._watched or self._prompted())
            if number in self._watched:
                return await self.ended(number)
            await passively(self._prompted(), folding)

    async def ended(self, number):
        """The hand, once every client has seen it end."""

        def seen(seat):
            return seat.closed or seat.state.sequence >= self._watched[number]

        await wait_until(
            lambda: number in self._watched and all(map(seen, self.seats)),
            f"the end of hand {number}",
        )
        return next(hand for hand in self.hands if hand.summary.number == number)


def passive_action(prompt, folding=False):
    if prompt.can_decline:
        return Action(decline=True)
    if prompt.HasField("cards"):
        return Action(cards=CardNames(names=prompt.cards.candidates[: prompt.cards.min]))
    if prompt.bring_in:
        return Action(bring_in=True)
    if folding:
        return Action(fold=True)
    return Action(check=True) if prompt.can_check else Action(call=True)


async def passively(seat, folding=False):
    """Through the client's own method for that action."""
    action = passive_action(seat.prompt, folding)
    choice = action.WhichOneof("choice")
    await (seat.choose(action.cards.names) if choice == "cards" else getattr(seat, choice)())


def replays(hand):
    """Whether its history, written as PHH, plays out to the same stacks."""
    [section] = read_sections(write_hand(hand.updates).encode())
    return not replay_hand(section.fields()).differs


def told(updates, kind):
    """The events of one kind."""
    return [getattr(e, kind) for update in updates for e in update.events if e.HasField(kind)]
