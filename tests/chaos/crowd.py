"""Those who play through the faults, and what each of them writes down."""

import asyncio
import contextlib
import time
from collections import Counter, defaultdict

from dealerd.api.v1 import tournament_service_pb2 as events
from dealerd.api.v1.prompts_pb2 import AdvanceAction
from dealerd.api.v1.tables_pb2 import Preferences
from dealerd.api.v1.tournaments_pb2 import BlindLevel, BlindStructure, RebuyTerms, TournamentConfig
from dealerd.client import Refused, Unavailable
from dealerd.client.bots import choose_action, enter_tournament

# What a command may be told when the table has moved on since its sender looked.
OVERTAKEN = {
    "PROMPT_ENDED",
    "WRONG_HAND",
    "NOT_SEATED",
    "ALREADY_LEAVING",
    "BAD_BUY_IN",
    "TABLE_FULL",
}


@contextlib.contextmanager
def may_be_overtaken():
    try:
        yield
    except Refused as refused:
        if isinstance(refused, Unavailable) or refused.reason not in OVERTAKEN:
            raise


class Records:
    def __init__(self):
        self.updates = defaultdict(list)
        """Of each table, as its one spectator received them."""
        self.actions = defaultdict(list)
        """When that spectator saw somebody act."""
        self.acknowledged = []
        self.hands = []
        self.bought = Counter()
        self.tournaments = []
        self.tournament_hands = []

    def spectate(self, table):
        def note(update):
            self.updates[update.table_id].append(update)
            if update.answered_prompt_ids:
                self.actions[update.table_id].append(time.monotonic())

        table.on_update(note)


class Regular:
    """Sits, plays, tops up, sits out, leaves and comes back, until the evening is over."""

    def __init__(self, player, table_id, records, rng, over):
        self._player, self._table_id, self._records, self._rng, self._over = (
            player,
            table_id,
            records,
            rng,
            over,
        )

    async def play(self):
        while not self._over.is_set():
            with may_be_overtaken():
                await self._sitting()

    async def _sitting(self):
        rng, records, player = self._rng, self._records, self._player
        amount = rng.randint(400, 1000)
        preferences = Preferences(straddle=rng.random() < 0.3, always_show=rng.random() < 0.3)
        table = await player.sit(self._table_id, amount, preferences=preferences)
        records.bought[player.id] += amount
        table.on_hand(lambda hand: records.hands.append((player, hand)))
        while not table.closed:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await table.wait_until(lambda: table.prompt)
            with may_be_overtaken():
                await self._take_turn(table)
        await table.wait_closed()

    async def _take_turn(self, table):
        rng, seat = self._rng, table.seat
        if prompt := table.prompt:
            await asyncio.sleep(rng.uniform(0.02, 0.1))
            sequence = await table.act(choose_action(prompt, rng), prompt)
            self._records.acknowledged.append((table.id, prompt.id, sequence))
            await table.wait_until(lambda: table.state.sequence >= sequence)
        roll = rng.random()
        if seat is None or table.closed:
            return
        if self._over.is_set() or roll < 0.01 or not (seat.stack or seat.in_hand):
            await table.leave_after_hand()
        elif roll < 0.06:
            await table.add_chips(amount := rng.randint(1, 100))
            self._records.bought[self._player.id] += amount
        elif roll < 0.08:
            await table.sit_out()
            await table.sit_in()
        elif roll < 0.1:
            await table.act_in_advance(AdvanceAction(check_or_fold=True))


async def meddle(club, table_ids, rng, over):
    """An admin who voids hands and removes players."""
    while not over.is_set():
        await asyncio.sleep(rng.uniform(2, 6))
        snapshot = await club.snapshot(table_id := rng.choice(table_ids))
        with may_be_overtaken():
            if rng.random() < 0.6:
                await club.manage("VoidHand", table_id, hand_number=snapshot.hand.start.number)
            elif snapshot.seats:
                await club.manage(
                    "KickPlayer", table_id, player_id=rng.choice(snapshot.seats).player_id
                )


async def hold_tournaments(club, players, records, over):
    """Short ones on small tables, so that a fault often meets a move or a payout."""
    structure = BlindStructure(starting_stack=400, levels=[BlindLevel(big_blind=100, hands=2)])
    rebuy = RebuyTerms(cost=50, fee=5, levels=1, limit=1, decision_seconds=2)
    config = TournamentConfig(
        game_id="holdem",
        max_players=len(players),
        table_seats=3,
        structure=structure,
        rebuy=rebuy,
        buy_in=100,
        fee=10,
        guarantee=1001,
    )
    config.timing.pause_seconds = 0.1
    while not over.is_set():
        name = club.unique("event")
        await club.staff.tournaments.CreateTournament(
            events.CreateTournamentRequest(tournament_id=name, config=config)
        )
        bots = [await enter_tournament(player, name, think_seconds=0.03) for player in players]
        for player, bot in zip(players, bots, strict=True):
            bot.table.on_hand(lambda hand, p=player: records.tournament_hands.append((p, hand)))
        await asyncio.gather(*(bot.play() for bot in bots))
        records.tournaments.append([view async for view in club.staff.standings(name)][-1])
