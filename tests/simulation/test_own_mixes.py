"""Evenings at tables with mixes of their own, through every fault of the simulation."""

import pytest

from dealerd.formats.mix_messages import mix_game_from
from dealerd_services.table import formats
from dealerd_services.table.play import commands
from dealerd_services.table.play.facts import HandBegan
from tests.simulation import scenario
from tests.simulation.people import Player
from tests.support.mixes import random_mix

SEEDS = 6


class Chooser(Player):
    def decide(self, snapshot):
        if self.rng.random() < 0.1:
            game = mix_game_from(self.rng.choice(snapshot.table.config.games))
            return commands.ChooseGame(*self.signed(), game)
        return super().decide(snapshot)


@pytest.mark.long
def test_no_chip_is_lost_and_no_client_catches_the_room(monkeypatch):
    rooms = []

    def upgraded_room(*arguments, usual=scenario.Room, **options):
        rooms.append(usual(*arguments, **options))
        rooms[-1].format = formats.NEWEST
        return rooms[-1]

    def any_mix(rng, *_, **__):
        return random_mix(rng, rng.randint(2, 4), scenario.TIMING)

    monkeypatch.setattr(scenario, "Room", upgraded_room)
    monkeypatch.setattr(scenario, "random_config", any_mix)
    monkeypatch.setattr(scenario, "Player", Chooser)
    assert sum(scenario.simulate(seed)[1]["voided by a rewind"] for seed in range(SEEDS))
    chosen = {
        (name, room, fact.mix_turn.game)
        for room in rooms
        for name, table in room.database.tables.items()
        for number, blob in table.entries.items()
        for fact in room.sealer.open_entry(name, number, blob).facts
        if isinstance(fact, HandBegan) and fact.mix_turn.chooser
    }
    assert len(chosen) > len({(name, room) for name, room, _ in chosen}) > 0
