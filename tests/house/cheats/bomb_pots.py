"""Cheats with bomb pots (C6, C7, P6)."""

from unittest.mock import patch

from msgspec.structs import replace

from dealerd.api.v1 import tables_pb2
from dealerd.poker.bomb_pots import BombPot, as_bomb_pot
from dealerd_services.table.play import mixes
from tests.house.cheats.plays import cheat, played
from tests.house.script import script_of
from tests.support.memory_table import MemoryTable

PROMISED = tables_pb2.BombPot(every=2, ante=20, boards=2)


def dealt_as(bomb_pot, hands, promised=PROMISED):
    """Every hand is dealt as this bomb pot, or as none."""

    def rules_of_hand(rules, *_):
        return as_bomb_pot(rules, bomb_pot) if bomb_pot else rules

    with patch.object(mixes, "rules_of_hand", rules_of_hand):
        return played(hands, players=3, bomb_pot=promised)


@cheat("caught", "not the table's")
def deals_a_bomb_pot_at_a_table_that_has_none():
    return dealt_as(BombPot(1, 20), hands=1, promised=None)


@cheat("caught", "not the table's")
def deals_a_bomb_pot_before_it_is_due():
    return dealt_as(BombPot(2, 20, 2), hands=1)


@cheat("caught", "not the table's")
def leaves_out_a_bomb_pot():
    return dealt_as(None, hands=2)


@cheat("caught", "not the table's")
def raises_the_ante_of_a_bomb_pot():
    return dealt_as(BombPot(2, 21, 2), hands=2)


@cheat("caught", "not the table's")
def deals_a_bomb_pot_one_board_short():
    return dealt_as(BombPot(2, 20, 1), hands=2)


@cheat("caught", "button of the bomb pot")
def gives_a_shill_the_button_of_a_bomb_pot():
    with MemoryTable(players=3, bomb_pot=PROMISED) as table:
        for _ in range(4):
            table.loaded.table.bomb_pot_button = 2
            table.finish(folding=True)
        return script_of(table)


@cheat("caught", "did not move on")
def moves_the_blinds_back_behind_a_bomb_pot():
    with MemoryTable(players=3, bomb_pot=PROMISED) as table:
        table.finish()
        table.finish()
        before = table.loaded.table.positions
        table.loaded.table.positions = replace(
            before, button=before.big_blind, small_blind=before.button, big_blind=before.small_blind
        )
        table.finish()
        return script_of(table)


@cheat("caught", "number of boards")
def calls_two_boards_one():
    script = played(2, bomb_pot=PROMISED)
    script.told("hand_started")[-1].boards = 0
    return script


@cheat("caught", "board dealt")
def lays_a_river_on_the_other_board():
    script = played(2, bomb_pot=PROMISED)
    first, second = script.told("board_dealt")[-2:]
    first.run, second.run = second.run, first.run
    return script.signed_again()


@cheat("caught", "pot awarded")
def pays_both_halves_for_one_board():
    script = played(2, bomb_pot=PROMISED)
    script.told("pot_awarded")[-1].run = 0
    return script.signed_again()
