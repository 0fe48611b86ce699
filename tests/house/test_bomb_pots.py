"""Honest bomb pots are verified by both clients."""

from random import Random

import pytest
from msgspec.structs import replace

from dealerd.api.v1.tables_pb2 import BombPot, Rake
from dealerd.poker import Limit
from dealerd.poker.bomb_pots import BOMB_POTS, USUAL_GAMES
from dealerd_services.table.play import commands
from tests.house.script import Script, script_of
from tests.support.memory_table import MemoryTable

SOME_KINDS = ("pineapple-double-bomb-pot",)


def verdicts(judge, script):
    return {(hand.verdict, hand.problem) for hand in judge(script)}


def random_play(game, seed, hands):
    rng = Random(f"{game.id} {seed}")
    seats = rng.choice([2, 3, game.seats])
    settings = {
        "stacks": [1000, 1000, *(rng.choice([7, 40, 150]) for _ in range(seats - 2))],
        "seats": seats,
        "limit": rng.choice(list(Limit)),
        "options": {"run_it_twice": "on", "expose_all_in": rng.choice(["on", "off"])},
        "rake": Rake(basis_points=500, cap=7),
        "bomb_pot": BombPot(every=rng.randint(1, 2), ante=15, boards=game.rules().board_count),
    }
    with MemoryTable(USUAL_GAMES[game.id], seed=seed, **settings) as table:
        while table.loaded.table.hands_ended < hands:
            for seat in list(table.loaded.table.seats.values()):
                if not seat.stack + seat.pending + seat.buying and not table.loaded.hand:
                    table.ask(seat.player_id, commands.AddChips, 60)
                    table.ask(seat.player_id, commands.SitIn)
            if table.loaded.hand:
                table.play_randomly()
            else:
                table.let_pass(1)
        return script_of(table)


@pytest.mark.parametrize(
    ("games", "seeds"),
    [(SOME_KINDS, 1), pytest.param(BOMB_POTS, 2, marks=pytest.mark.long)],
    ids=["some", "all"],
)
def test_every_kind_of_bomb_pot_is_verified(judge, games, seeds):
    for game in map(BOMB_POTS.get, games):
        for seed in range(seeds):
            script = random_play(game, seed, hands=3)
            assert game.id in {started.game_id for started in script.told("hand_started")}
            assert verdicts(judge, script) == {("verified", "")}, (game.id, seed)


@pytest.mark.parametrize("game", ["holdem", "short-deck"])
def test_c7_a_player_who_arrives_for_a_bomb_pot_posts_after_it(judge, game):
    with MemoryTable(game, players=3, bomb_pot=BombPot(every=2, ante=20)) as table:
        table.turn()
        table.sit("p4", 1000, 4)
        for _ in range(4):
            table.finish(folding=True)
        script = script_of(table)
    assert verdicts(judge, script) == {("verified", "")}


def test_a_client_that_joins_a_bomb_pot_after_its_settings_changed_verifies_it(judge):
    with MemoryTable(players=3, bomb_pot=BombPot(every=2, ante=20)) as table:
        table.finish(folding=True)
        table.turn()
        config = table.loaded.table.config
        table.manage(commands.Update, replace(config, bomb_pot=replace(config.bomb_pot, every=1)))
        joined = table.snapshot("spectator")
        table.finish(folding=True)
        script = Script(table.id, "spectator", [joined, *table.updates("", joined.sequence)])
    assert verdicts(judge, script) == {("verified", "")}
