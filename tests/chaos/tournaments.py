"""Short tournaments on small tables, so that a fault often meets a move or a payout."""

import asyncio
import contextlib
import itertools

from dealerd.api.v1 import tournaments_pb2 as terms
from dealerd.api.v1.tournament_service_pb2 import CreateTournamentRequest, GetTournamentRequest
from dealerd.client import Refused, Unavailable
from dealerd.client.bots import Bot, enter_tournament
from tests.chaos.crowd import SILENT

_THINK_SECONDS = 0.03
_LONGEST_SECONDS = 600
_OUT = (terms.ENTRY_STATUS_PLACED, terms.ENTRY_STATUS_REFUNDED)
_ENDED = (terms.TOURNAMENT_STATUS_FINISHED, terms.TOURNAMENT_STATUS_CANCELLED)


async def hold_tournaments(club, players, currencies, records, losses, over):
    config = terms.TournamentConfig(
        game_id="holdem",
        max_players=len(players),
        table_seats=3,
        structure=terms.BlindStructure(
            starting_stack=400, levels=[terms.BlindLevel(big_blind=100, hands=2)]
        ),
        rebuy=terms.RebuyTerms(cost=50, fee=5, levels=1, limit=1, decision_seconds=2),
        buy_in=100,
        fee=500,  # which the owner spends
        guarantee=1001,
    )
    config.timing.pause_seconds = 0.1
    turns = itertools.cycle(currencies)
    while not over.is_set():
        config.currency = next(turns)
        await _Tournament(club, config, records, losses).hold(players)


class _Tournament:
    """A loss may undo its creation, an entry, a bust or its end, so each is looked at again."""

    def __init__(self, club, config, records, losses):
        self._staff, self._records, self._losses = club.staff, records, losses
        self._id = club.unique("event")
        self._creation = CreateTournamentRequest(
            request_id=self._id, tournament_id=self._id, config=config
        )
        self._is_over = False

    async def hold(self, players):
        try:
            async with asyncio.timeout(_LONGEST_SECONDS), asyncio.TaskGroup() as tasks:
                for player in players:
                    tasks.create_task(self._attend(player))
                while not self._is_over:
                    await self._await_end()
        except TimeoutError:
            raise AssertionError(f"{self._id} is stuck: {await self._view(self._staff)}") from None

    async def _await_end(self):
        with self._unless_lost():
            await self._staff.tournaments.CreateTournament(self._creation)
            async for _ in self._staff.standings(self._id):
                pass
            async with self._losses.under_way:
                view = await self._view(self._staff)
            if view.tournament.status in _ENDED:
                self._records.tournaments.append(view)
                self._is_over = True

    async def _attend(self, player):
        while not self._is_over:
            losses = len(self._losses)
            with self._unless_lost():
                await self._staff.tournaments.CreateTournament(self._creation)
                await self._play_through_silence(player)
            while len(self._losses) == losses and not self._is_over:  # noqa: ASYNC110
                await asyncio.sleep(0.2)

    async def _play_through_silence(self, player):
        while True:
            try:
                return await self._play(player)
            except Refused as refused:
                if refused.reason != SILENT:
                    raise
            await asyncio.sleep(0.2)

    async def _play(self, player):
        view = await self._view(player)
        if not view.HasField("own_entry"):
            bot = await enter_tournament(player, self._id, think_seconds=_THINK_SECONDS)
        elif view.own_entry.status not in _OUT:
            bot = Bot(player, await player.follow(self._id), think_seconds=_THINK_SECONDS)
        else:
            return
        self._records.follow(bot.table)
        bot.table.on_hand(lambda hand: self._records.tournament_hands.append((player, hand)))
        with contextlib.closing(bot.table):
            await bot.play()

    async def _view(self, caller):
        request = GetTournamentRequest(tournament_id=self._id)
        return (await caller.tournaments.GetTournament(request)).view

    @contextlib.contextmanager
    def _unless_lost(self):
        losses = len(self._losses)
        try:
            yield
        except Refused as refused:
            if isinstance(refused, Unavailable) or len(self._losses) == losses:
                raise
