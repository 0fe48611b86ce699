"""Evenings at tables with bomb pots, through every fault of the simulation."""

from collections import Counter

import pytest
from msgspec.structs import replace

from dealerd.api.v1.events_pb2 import HandSummary
from dealerd.poker import BadConfiguration
from dealerd.poker.bomb_pots import BOMB_POTS, BombPot, check_bomb_pot
from dealerd_services.table import formats
from dealerd_services.table.play.config import rotation_of
from tests.simulation import scenario

SEEDS = 8


def with_bomb_pots(rng, *_, usual=scenario.random_config, **__):
    while True:
        config = usual(rng, stakes_options=True)
        bomb_pot = BombPot(rng.randint(1, 3), rng.choice([1, 15, 35]), rng.randint(1, 2))
        try:
            check_bomb_pot(bomb_pot, rotation_of(config).games, config.seats)
        except BadConfiguration:
            continue
        return replace(config, bomb_pot=bomb_pot)


@pytest.mark.long
def test_no_chip_is_lost_and_no_client_catches_the_room(monkeypatch):
    rooms = []

    def upgraded_room(*arguments, usual=scenario.Room, **options):
        rooms.append(usual(*arguments, **options))
        rooms[-1].format = formats.NEWEST
        return rooms[-1]

    monkeypatch.setattr(scenario, "Room", upgraded_room)
    monkeypatch.setattr(scenario, "random_config", with_bomb_pots)
    for seed in range(SEEDS):
        scenario.simulate(seed)
    games = Counter(
        HandSummary.FromString(hand.summary).game_id
        for room in rooms
        for table in room.database.tables.values()
        for hand in table.hands
    )
    assert sum(games[game] for game in BOMB_POTS) >= SEEDS, games
