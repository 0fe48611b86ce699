"""An honest table with a mix of its own is verified, by both clients."""

import contextlib
from random import Random

import pytest
from msgspec.structs import replace

from dealerd.client.bots import choose_action
from dealerd.poker.bomb_pots import BombPot
from dealerd.runtime.errors import Refused
from dealerd_services.table.play import commands
from dealerd_services.table.play.config import rotation_of
from tests.house.honest import _keep_going, _something
from tests.house.script import script_of
from tests.house.test_honest import excuses_in
from tests.support.memory_table import MemoryTable
from tests.support.mixes import random_mix


def change_mix(table, rng):
    before = table.loaded.table.config
    config = replace(random_mix(rng, before.seats, before.timing), min_buy_in=1, max_buy_in=0)
    if any(rules.board_count for rules in rotation_of(config).games) and rng.random() < 0.5:
        config = replace(config, bomb_pot=BombPot(every=2, ante=7))
    table.manage(commands.Update, config)


def evening(seed, hands):
    rng = Random(f"mix {seed}")
    players = [f"p{seat}" for seat in range(1, rng.randint(2, 5) + 1)]
    with MemoryTable(players=len(players), seed=seed) as table:
        change_mix(table, rng)
        while table.loaded.table.hands_ended < hands:
            _keep_going(table, players)
            player, roll = rng.choice(players), rng.random()
            with contextlib.suppress(Refused):
                if roll < 0.01:
                    change_mix(table, rng)
                elif roll < 0.2:
                    game = rng.choice(table.loaded.table.config.games)
                    table.ask(player, commands.ChooseGame, game)
                else:
                    _something(table, player, rng, choose_action)
        return [script_of(table, viewer) for viewer in ("p1", "spectator")]


@pytest.mark.parametrize(("seeds", "hands"), [(1, 4), pytest.param(4, 14, marks=pytest.mark.long)])
def test_honest_hands_of_any_mix_are_verified(judge, seeds, hands):
    verified = 0
    for seed in range(seeds):
        for script in evening(seed, hands):
            excuses = excuses_in(script)
            for hand in judge(script):
                assert hand.verdict == ("unchecked" if excuses[hand.number] else "verified"), hand
                verified += hand.verdict == "verified"
    assert verified > seeds * hands
