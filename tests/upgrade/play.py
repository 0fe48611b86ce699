"""The play that goes on through the roll: hands that span it, and a tournament."""

import asyncio

from dealerd.api.v1.prompts_pb2 import Action, AdvanceAction
from dealerd.api.v1.table_service_pb2 import ActInAdvanceRequest, GetTableRequest
from dealerd.api.v1.tables_pb2 import Rake
from dealerd.api.v1.tournament_service_pb2 import CreateTournamentRequest, GetTournamentRequest
from dealerd.client.bots import Tally, enter_tournament
from tests.support.club import passively, told
from tests.support.waiting import wait_until
from tests.upgrade.fleet import PATIENCE_SECONDS

_STACKS = (300, 400, 500, 600)
# Field 5 of ActInAdvanceRequest, which the release's message does not have.
_QUIET = b"\x28\x01"


class LongHand:
    """One hand, of which a little is played at each stage."""

    @classmethod
    async def deal(cls, club, records, game_id):
        game = await club.game(*_STACKS, game=game_id, rake=Rake(basis_points=500))
        await game.turn()
        await club.manage("PauseTable", game.id)
        records.spectate(await club.staff.watch(game.id))
        for player, seat, stack in zip(game.players, game.seats, _STACKS, strict=True):
            records.bought[player.id] += stack
            seat.on_hand(lambda hand, player=player: records.hands.append((player, hand)))
        return cls(game)

    def __init__(self, game):
        self.game = game
        self._showing = set()

    async def play_on(self):
        """The table's present owner must show each player the cards that they were dealt."""
        await self.game.turn()
        for player, seat in zip(self.game.players, self.game.seats, strict=True):
            looked = await player.tables.GetTable(GetTableRequest(table_id=self.game.id))
            assert seat.cards
            assert list(looked.snapshot.private[0].holding.names) == seat.cards
        await passively(await self.game.turn())

    async def ask_to_show(self, number):
        """Gives whether the table sent an update for it, from which the others could tell."""
        await self.game.turn()
        before = self.game.at(number).state.sequence
        await self.game.at(number).show_cards()
        self._showing.add(number)
        return (await self.game.club.snapshot(self.game.id)).sequence != before

    async def choose_quietly(self, staff):
        """As a newer client would, whose `quiet` a released owner must not be sent."""
        acting = await self.game.turn()
        seat = next(seat for seat in self.game.seats if seat is not acting)
        player = staff.attach(self.game.club.room.token(self.game.player_at(seat).id))
        for action in (AdvanceAction(check_or_fold=True), AdvanceAction()):
            request = ActInAdvanceRequest(
                table_id=self.game.id, seen_sequence=seat.state.sequence, action=action
            )
            request.MergeFromString(_QUIET)
            await player.tables.ActInAdvance(request)
            await wait_until(lambda action=action: seat.advance_action == action)

    async def finish(self):
        hand = await self.game.finish()
        assert (hand.summary.number, hand.summary.voided, hand.verified) == (1, False, True)
        assert self._showing <= {shown.seat for shown in told(hand.updates, "hand_shown")}
        assert (await self.game.club.audit_hand(self.game.id, 1)).problems == []


class RebuyTournament:
    """Its bots only check and call, until they are told to go all in."""

    def __init__(self, club):
        self.id = club.unique("rebuys")
        self.tally = Tally()
        self._club = club
        self._all_in = False
        self._ending = False

    async def start(self, tasks):
        config = {
            "game_id": "holdem",
            "max_players": 6,
            "table_seats": 3,
            "buy_in": 100,
            "fee": 10,
            "guarantee": 5000,
            "structure": {"starting_stack": 5000, "levels": [{"big_blind": 2, "seconds": 3600}]},
            "rebuy": {"cost": 50, "fee": 5, "levels": 1, "decision_seconds": 600},
            "timing": {"pause_seconds": 0.05, "action_seconds": 600, "cut_seconds": 60},
        }
        request = CreateTournamentRequest(tournament_id=self.id, config=config)
        await self._club.staff.tournaments.CreateTournament(request)
        self.players = await self._club.players(config["max_players"])
        self._playing = []
        for player in self.players:
            bot = await enter_tournament(
                player, self.id, strategy=self._choose, think_seconds=0.2, tally=self.tally
            )
            bot.table.on_hand(self._note_busts)
            self._playing.append(tasks.create_task(bot.play()))

    def _choose(self, prompt, rng):
        if self._all_in and prompt.HasField("raise_to"):
            return Action(raise_to=prompt.raise_to.max)
        return Action(check=True) if prompt.can_check else Action(call=True)

    def _note_busts(self, hand):
        if not all(player.finishing_stack for player in hand.summary.players):
            self._all_in = self._ending

    async def _rebuys(self):
        request = GetTournamentRequest(tournament_id=self.id)
        view = (await self._club.staff.tournaments.GetTournament(request)).view
        return sum(entry.rebuys for entry in view.standings)

    async def have_a_rebuy(self):
        """At most twice, since a bot buys no more often."""

        async def sold():
            return await self._rebuys() > before

        before = await self._rebuys()
        self._all_in = True
        await wait_until(sold, "a rebuy", seconds=PATIENCE_SECONDS)

    async def finish(self):
        """Gives the final standings."""
        assert not all(task.done() for task in self._playing), "it ended before the roll did"
        self._all_in = self._ending = True
        await asyncio.gather(*self._playing)
        return [view async for view in self._club.staff.standings(self.id)][-1]
