"""Section T of the rules, by its worked examples."""

from random import Random

import pytest

from dealerd.poker import BadConfiguration
from dealerd.poker.tournament import (
    STRUCTURES,
    Bust,
    Level,
    Move,
    Placing,
    Structure,
    TablePlan,
    balancing_move,
    check_payouts,
    divide_pool,
    draw_seats,
    place_busts,
    table_to_break,
)


def tables(*sizes, big_blind=0):
    return {
        n: TablePlan(frozenset(range(1, size + 1)), big_blind) for n, size in enumerate(sizes, 1)
    }


@pytest.mark.parametrize(
    ("stacks", "placed"),
    [
        ((900, 400), [Placing(3, 200), Placing(4, 0)]),
        ((400, 400), [Placing(3, 100), Placing(3, 100)]),
    ],
)
def test_e41_two_bust_in_one_hand(stacks, placed):
    prizes = divide_pool(1000, 10)
    busts = {entry: Bust(1, 1, stack) for entry, stack in enumerate(stacks)}
    assert (prizes, list(place_busts(busts, 2, prizes).values())) == ((500, 300, 200), placed)


def test_e42_spare_units_go_from_first_place_down():
    assert divide_pool(707, 7) == (354, 212, 141)


def test_e43_balancing_and_breaking():
    assert balancing_move(tables(9, 9, 7, big_blind=4), 9, Random(0).randrange) == Move(2, 5, 3, 8)
    assert balancing_move(tables(9, 8, 8), 9, Random(0).randrange) is None
    assert (table_to_break(tables(7, 6, 6), 9), table_to_break(tables(6, 6, 6), 9)) == (None, 3)


def test_t3_busts_at_different_tables_can_tie():
    busts = {1: Bust(7, 1, 900), 2: Bust(7, 2, 100), 3: Bust(7, 1, 500)}
    assert [each.place for _, each in sorted(place_busts(busts, 2, ()).items())] == [3, 5, 4]
    tied = place_busts(busts, 2, (0, 0, 101), cross_table_tie=True)
    assert tied == {1: Placing(3, 51), 2: Placing(3, 50), 3: Placing(5, 0)}


def test_t1_the_draw_is_even_and_the_stakes_double_after_the_last_level():
    drawn = draw_seats(range(20), tables(0, 0, 0), 9, Random(1).randrange)
    assert sorted(sum(table == n for _, table, _ in drawn) for n in (1, 2, 3)) == [6, 7, 7]
    assert len({(table, seat) for _, table, seat in drawn}) == 20
    structure = Structure(1000, (Level(20, ante=2, hands=1),))
    assert (structure.level(3).big_blind, structure.level(3).ante) == (80, 8)
    assert structure.level(10**6).big_blind < 2**63


@pytest.mark.parametrize(
    ("shares", "words"), [((6000, 3000), "add up to 90%"), ((4000, 6000), "place 2")]
)
def test_t6_payouts_must_add_up(shares, words):
    with pytest.raises(BadConfiguration, match=words):
        check_payouts(shares)


def test_the_ready_made_structures_can_be_played():
    assert [structure.check() for structure in STRUCTURES.values()] == [None] * 5
