"""Honest play with all that a real room has, from a seed."""

import contextlib
from random import Random

from dealerd.api.v1 import table_service_pb2 as api
from dealerd.api.v1.prompts_pb2 import AdvanceAction
from dealerd.api.v1.tables_pb2 import Preferences, Rake
from dealerd.client.bots import choose_action
from dealerd.poker import BadConfiguration, configure, game_info, stakes_of_size
from dealerd.runtime.errors import Refused
from dealerd.runtime.keys import Keyring
from dealerd_services.dealer.dealer import Dealer
from dealerd_services.table.play import commands
from tests.house.script import script_of
from tests.poker import random_stakes
from tests.simulation.fakes import KEYS
from tests.support.memory_table import MemoryTable
from tests.support.paper_table import greedy


def honest_scripts(game, seed, hands):
    """One for each player, and one for a spectator."""
    rng = Random(f"honest {game} {seed}")
    info = game_info(game)
    seats = rng.randint(2, info.max_seats)
    stacks = [rng.choice([3, 12, 40, 150, 1000, 1000]) for _ in range(seats)]
    settings = _settings(info, rng) | {"seats": seats}
    with MemoryTable(game, stacks=stacks, seed=seed, **settings) as table:
        players = [f"p{seat}" for seat in range(1, seats + 1)]
        strategy = rng.choice([choose_action, choose_action, greedy])
        snapshots = {}
        while table.loaded.table.hands_ended < hands:
            _keep_going(table, players)
            player = rng.choice(players)
            if rng.random() < 0.04:
                snapshots[player, table.views[-1].sequence] = table.snapshot(player)
            with contextlib.suppress(Refused):
                _something(table, player, rng, strategy)
        scripts = [script_of(table, viewer) for viewer in (*players, "spectator")]
    for script in scripts:
        script.steps = [
            each
            for step in script.steps
            for each in (step, snapshots.get((script.player_id, getattr(step, "sequence", 0))))
            if each is not None
        ]
    return scripts


def _settings(info, rng):
    limit = rng.choice(info.limits or [None])
    while True:
        options = {
            option.name: rng.choice(option.values or ("1", "2"))
            for option in info.options
            if option.name not in random_stakes.STAKES_OPTIONS and rng.random() < 0.4
        }
        with contextlib.suppress(BadConfiguration):
            stakes = stakes_of_size(info.id, limit, 10, options=options)
            configure(info.id, limit, stakes, options, seats=2)
            break
    rake = Rake(basis_points=rng.choice([0, 500]), cap=rng.choice([0, 7]))
    side = random_stakes.beside(rng)
    for choice in random_stakes.random_stakes_options(side):
        with contextlib.suppress(BadConfiguration):
            configure(info.id, limit, stakes, options | choice, seats=2)
            options |= choice
    if rake.basis_points and side.random() < 0.5:
        rake.caps.update({2: 1, 4: 3})
    straddles = {"button_straddle": side.random() < 0.5, "restraddle_up_to": 80}
    return {
        "limit": limit,
        "options": options,
        "rake": rake,
        "preferences": Preferences(straddle=True, always_show=rng.random() < 0.3, **straddles),
    }


def _keep_going(table, players):
    """Whoever is broke or sits out comes back, until somebody has to act."""
    while not (table.loaded.hand and table.loaded.hand.turns):
        for player in players:
            seat = table.loaded.table.seat_of(player)
            if seat is None:
                table.sit(player, 200)
            elif not seat.stack + seat.pending + seat.buying and seat.status != "leaving":
                table.ask(player, commands.AddChips, table.rng.choice([7, 60, 400]))
            elif seat.status == "sitting_out":
                table.note_sent(player, api.SitInRequest())
                table.ask(player, commands.SitIn)
        table.let_pass(1)


def _something(table, player, rng, strategy):
    number, roll = table.loaded.hand.number, rng.random() * 400
    if roll < 1:
        table.manage(commands.Void, number)
    elif roll < 2:
        table.manage(commands.Kick, player)
    elif roll < 3:
        table.fail_over()
    elif roll < 4:
        _rotate_key(table, rng)
    elif roll < 6:
        table.note_sent(player, api.SitOutRequest())
        table.ask(player, commands.SitOut)
    elif roll < 10:
        table.ask(player, commands.AddChips, 25)
    elif roll < 14:
        table.ask(player, commands.ShowCards, number)
    elif roll < 22:
        table.let_time_out(table.turn())
    elif roll < 40:
        choices = [{}, {"check_or_fold": True}, {"call": 0}, {"call": 10}]
        table.act_in_advance(player, AdvanceAction(**rng.choice(choices)), rng.random() < 0.8)
    else:
        table.play_randomly(strategy)


def _rotate_key(table, rng):
    services = table.services
    services.keys = (
        f"k{rng.getrandbits(32)}:{rng.randbytes(16).hex()},{getattr(services, 'keys', KEYS)}"
    )
    services._dealer = Dealer(Keyring(services.keys), lambda: rng.randbytes(32))
