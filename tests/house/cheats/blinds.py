"""Cheats with the button and the blinds (F2-F4)."""

from unittest.mock import patch

from msgspec.structs import replace

from dealerd.api.v1.events_pb2 import PlayerLeft
from dealerd_services.table.play import advance
from tests.house.cheats.plays import cheat
from tests.house.script import script_of
from tests.support.memory_table import MemoryTable


@cheat("caught", "did not move on")
def keeps_the_big_blind_on_one_seat():
    with MemoryTable(players=3) as table:
        table.finish()
        before = table.loaded.table.positions
        table.finish()
        table.loaded.table.positions = before
        table.finish()
        return script_of(table)


def with_positions(place, *, players=3, between=lambda table: None, **options):
    """Two hands. `place` gives the second its positions, from the first's and those now due."""
    with MemoryTable(players=players, **options) as table:
        table.finish()
        before, step = table.loaded.table.positions, between(table)

        def next_lineup(*arguments, honest=advance.next_lineup):
            lineup = honest(*arguments)
            return replace(lineup, positions=place(before, lineup.positions))

        with patch.object(advance, "next_lineup", next_lineup):
            table.finish()
        script = script_of(table)
    if step:
        script.steps.insert(script.place_of("hand_started", 1), step)
    return script


@cheat("unchecked", "did not move on")
def keeps_the_blinds_behind_a_snapshot():
    return with_positions(lambda before, _: before, between=lambda table: table.snapshot("p1"))


@cheat("caught", "did not move on")
def keeps_the_blinds_since_nobody_has_left():
    script = with_positions(lambda before, _: before)
    left = PlayerLeft(seat=6, player_id="nobody")
    script.steps[script.place_of("hand_ended")].events.add(player_left=left)
    return script


@cheat("caught", "did not move on")
def keeps_the_button_on_one_seat():
    return with_positions(lambda before, due: replace(due, button=before.button), players=4)


@cheat("caught", "did not move on")
def spares_a_shill_the_small_blind():
    return with_positions(lambda _, due: replace(due, small_blind=0))


@cheat("caught", "did not move on")
def moves_only_the_button():
    def place(before, due):
        return replace(due, small_blind=0, big_blind=before.big_blind)

    return with_positions(place, players=4, options={"button": "moving"})


@cheat("caught", "not where the rules allow")
def deals_two_players_with_no_small_blind():
    return with_positions(lambda _, due: replace(due, button=6, small_blind=6), players=2)


@cheat("caught", "did not move on")
def keeps_the_blinds_as_a_mix_changes_its_game():
    return with_positions(lambda before, _: before, game="horse", options={"hands_per_game": "1"})
