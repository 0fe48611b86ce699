"""Cheats with the caps and the straddles (C4, C5, F10, F11)."""

from unittest.mock import patch

from msgspec.structs import replace

from dealerd.api.v1.tables_pb2 import Preferences, Rake
from dealerd.poker import hand_setup
from dealerd_services.table.play import advance
from tests.house.cheats.plays import cheat, played
from tests.house.script import script_of
from tests.support.memory_table import MemoryTable

STRADDLES = {"straddle": "on", "button_straddle": "on", "restraddles": "1"}


def dealing_by(**changes):
    """The house deals by other rules than those that it announces."""

    def set_up_hand(rules, *arguments, honest=advance.set_up_hand, **choices):
        return honest(replace(rules, **changes), *arguments, **choices)

    return patch.object(advance, "set_up_hand", set_up_hand)


@cheat("caught", "not the table's")
def rakes_two_players_up_to_the_cap_of_a_full_table():
    script = played(rake=Rake(basis_points=5000, cap=7))
    script.steps[0].table.config.rake.caps[2] = 1
    for info in script.told("table_changed"):
        info.config.rake.caps[2] = 1
    return script


@cheat("caught", "broke the rules")
def lets_a_hand_cost_more_than_the_cap():
    with dealing_by(hand_cap=0), MemoryTable(options={"hand_cap": "50"}) as table:
        table.play("raise 60")
        table.finish()
        return script_of(table, "spectator")


@cheat("caught", "posted")
def takes_a_straddle_from_the_button_where_there_is_none():
    wishes = Preferences(button_straddle=True)
    with dealing_by(button_straddle=True):
        return played(players=4, options={"straddle": "on"}, preferences=wishes)


@cheat("caught", "posted")
def takes_one_restraddle_too_many():
    wishes = Preferences(straddle=True, restraddle_up_to=80)
    with dealing_by(restraddles=2):
        return played(players=6, options=STRADDLES, preferences=wishes)


@cheat("caught", "posted")
def takes_more_than_double_for_a_restraddle():
    def tripled(*arguments, honest=hand_setup.straddles_of):
        return dict(zip(honest(*arguments), (20, 60), strict=True))

    wishes = Preferences(straddle=True, restraddle_up_to=80)
    with patch.object(hand_setup, "straddles_of", tripled):
        return played(players=6, options=STRADDLES, preferences=wishes)
