"""The table's real logic with no server around it, to play thousands of hands or cheat in one."""

import asyncio
import re
from random import Random

from dealerd.api.v1.prompts_pb2 import Action, CardNames
from dealerd.api.v1.table_service_pb2 import ActRequest
from dealerd.api.v1.updates_pb2 import TableUpdate
from dealerd.client.bots import choose_action
from dealerd.fairness import seal_cut
from dealerd.poker import stakes_of_size
from dealerd.poker.rules import Rake
from dealerd.runtime.keys import Keyring
from dealerd_services.table import formats
from dealerd_services.table.api.requests import act_from
from dealerd_services.table.play import advance, commands
from dealerd_services.table.play.commands.judge import judge
from dealerd_services.table.play.config import Config, Timing
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.play.ports import Ports
from dealerd_services.table.play.state import HostedTable, Seat, SeatStatus
from dealerd_services.table.play.step import Step
from dealerd_services.table.replica.commit import finish_commit, prepare_commit
from dealerd_services.table.store.sealed import Sealer
from tests.simulation.fakes import KEYS, SIGNER, Services

# How protobuf writes `Card.name` and each of `CardNames.names`: field 1, of two bytes.
_CARD_NAME = re.compile(rb"\n\x02([2-9TJQKA][cdhs])")


def cards_named(updates):
    """Every card that these updates name, found in their bytes since `str` of a message is slow."""
    sent = b"".join(update.SerializeToString() for update in updates)
    return {name.decode() for name in _CARD_NAME.findall(sent)}


def greedy(prompt, rng):
    """Stays in and takes all the cards that it may, so that the stub runs out."""
    if prompt.can_check or prompt.call:
        return Action(check=True) if prompt.can_check else Action(call=True)
    if prompt.HasField("cards") and not (prompt.cards.keep_one_for_max or prompt.can_decline):
        return Action(cards=CardNames(names=prompt.cards.candidates[: prompt.cards.max]))
    return choose_action(prompt, rng)


class _Awaitable:
    def __init__(self, target):
        self._target = target

    def __getattr__(self, name):
        async def call(*arguments):
            return getattr(self._target, name)(*arguments)

        return call


class _UpdatesByViewer(dict):
    """Decodes a viewer's updates when they are first asked for."""

    def __init__(self, views, players):
        self._views = views
        self._audiences = {"": (), None: players, **{player: (player,) for player in players}}

    def __missing__(self, name):
        viewers = self._audiences[name]
        self[name] = [TableUpdate.FromString(view.seen_by(viewers)) for view in self._views]
        return self[name]


class PaperHand:
    """One hand. `seen` has each player's updates, a spectator's under "", and all under None."""

    def __init__(
        self,
        game,
        seats,
        seed,
        *,
        limit=None,
        options=(),
        stacks=None,
        strategy=choose_action,
        services=Services,
        rake=None,
    ):
        self.rng = rng = Random(f"{game} {seats} {seed}")
        stakes = stakes_of_size(game, limit, 10, options=dict(options))
        config = Config(
            "", game, limit, stakes, options, seats, Timing(), "PLAY", rake=rake or Rake()
        )
        self.players = [f"p{number}" for number in range(1, seats + 1)]
        self.cuts = {player: rng.randbytes(32) for player in self.players}
        table = HostedTable("paper", config)
        for number, player in enumerate(self.players, 1):
            stack = stacks or rng.randint(20, 400)
            table.seats[number] = Seat(number, player, player, SeatStatus.PLAYING, 0, stack)
            table.sealed_cuts[number] = seal_cut(table.id, player, self.cuts[player])
        self.services = services(rng)
        remote = _Awaitable(self.services)
        self._ports = Ports(
            remote, remote, None, None, SIGNER, lambda: 1.0, lambda: rng.getrandbits(16)
        )
        self._loaded = LoadedTable(table)
        self._strategy = strategy
        self._sealer = Sealer(Keyring(KEYS))
        self._views, self._prompts, self.live = [], {}, None
        asyncio.run(self._play())
        self.seen = _UpdatesByViewer(self._views, self.players)

    async def _play(self):
        await self._step(None)
        for player, cut in self.cuts.items():
            await self._step(commands.Cut(player, 1, cut, b""))
        while self._loaded.hand:
            turn = self.rng.choice(list(self._loaded.hand.turns.values()))
            action = self._strategy(self._prompts[turn.prompt_id], self.rng)
            request = ActRequest(request_id="r", prompt_id=turn.prompt_id, action=action)
            await self._step(act_from(request, self.players[turn.seat - 1]))

    async def _step(self, command):
        step = Step(self._loaded, 1.0, formats.NEWEST)
        if command:
            judge(step, command, self._ports.presence)
        await advance.advance(step, self._ports)
        self.live = self._loaded.hand or step.ended
        if view := prepare_commit(step, 1, self._sealer)[1]:
            finish_commit(step)
            self._views.append(view)
            parts = TableUpdate.FromString(view.seen_by(self.players)).private
            self._prompts |= {part.prompt.id: part.prompt for part in parts}
