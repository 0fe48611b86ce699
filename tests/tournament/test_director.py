"""Whole tournaments on paper: the pitfalls, and seeded random ones."""

import contextlib
from random import Random

import pytest

from dealerd.poker.tournament import Level, Structure
from dealerd.runtime.errors import Refused
from dealerd_services.tournament.director import commands, floor, money
from dealerd_services.tournament.director.state import Stage, Standing
from dealerd_services.tournament.director.terms import AddOn, Price, Rebuys
from dealerd_services.tournament.refusals import TournamentFull
from tests.tournament.hall import STACK, Hall, terms_of

REBUYS = Rebuys(Price(50, 5, STACK), levels=2, limit=2, decision_seconds=30)


def test_a_break_starts_and_ends_while_a_table_is_down_to_one_player():
    structure = Structure(STACK, (Level(20, seconds=60, break_seconds=300), Level(40, seconds=60)))
    hall = Hall(terms_of(4, 2, structure=structure, payouts=(10_000,))).fill()
    hall.play(1, busts=1).settle()
    hall.now += 61
    hall.play(2).settle()
    assert (hall.sizes(), hall.tournament.on_break, hall.dealing()) == ([1, 2], True, [])
    hall.now += 300
    hall.change()
    assert (hall.settle().dealing(), hall.tournament.level) == ([2], 2)


def test_two_bust_at_one_table_and_the_move_waits_for_the_other_tables_hand():
    hall = Hall(terms_of(12, 6)).fill().play(1, busts=2).settle()
    assert sorted(each.place for each in money.placings(hall.tournament).values()) == [11, 11]
    assert hall.sizes() == [4, 6]
    assert hall.play(2).settle().sizes() == [5, 5]


def test_a_place_is_kept_for_a_player_who_is_deciding_on_a_rebuy():
    hall = (
        Hall(terms_of(6, 6, rebuys=REBUYS, late_registration_levels=5))
        .fill()
        .play(1, busts=1)
        .settle()
    )
    with pytest.raises(TournamentFull):
        hall.ask(commands.register, "newcomer", name="")
    assert (hall.dealing(), hall.settle().gains["newcomer"]) == ([], 0)
    hall.now += 30
    hall.change()
    hall.ask(commands.register, "newcomer", name="")
    assert (hall.settle().sizes(), hall.gains["newcomer"]) == ([6], -110)


@pytest.mark.parametrize("paused", [True, False])
def test_a_rebuy_offer_outlasts_a_pause_or_an_outage(paused):
    def offers():
        hall.change()
        return [e.standing for e in hall.tournament.entries.values()].count(Standing.REBUY_OFFERED)

    hall = Hall(terms_of(6, 6, rebuys=REBUYS)).fill().play(1, busts=1).settle()
    if paused:
        hall.ask(commands.pause, "boss", reason="")
    hall.now += 31 if paused else 40
    assert offers() == 1
    if paused:
        hall.ask(commands.resume, "boss", reason="")
    hall.now += 29
    assert offers() == 1
    hall.now += 1
    assert offers() == 0


def test_t3_on_the_bubble_tables_deal_in_step_and_their_busts_share_a_deal():
    hall = Hall(terms_of(5, 3, payouts=(4000, 3000, 2000, 1000))).fill()
    assert floor.is_hand_for_hand(hall.tournament)
    assert hall.play(1).settle().dealing() == [2]
    assert hall.play(2).settle().dealing() == [1, 2]
    assert hall.play(1, busts=1).settle().dealing() == [2]
    hall.play(2, busts=1).settle()
    assert len({entry.bust.deal for entry in hall.tournament.entries.values() if entry.bust}) == 1


def test_a_pause_stops_the_clock():
    hall = Hall(terms_of(2, 2)).fill()
    ends_at = hall.tournament.ends_at
    hall.ask(commands.pause, "boss", reason="")
    hall.now += 10**5
    assert hall.play(1).settle().dealing() == []
    hall.ask(commands.resume, "boss", reason="")
    assert (hall.settle().dealing(), hall.tournament.level, hall.tournament.ends_at) == (
        [1],
        1,
        ends_at + 10**5,
    )


def test_a_scheduled_tournament_without_enough_players_refunds_them():
    hall = Hall(terms_of(9, 9, start_time=50, min_players=3))
    for player in "ab":
        hall.ask(commands.register, player, name="")
    hall.settle().now = 50
    hall.change()
    assert (hall.settle().tournament.stage, hall.tournament.cancelled, +hall.gains) == (
        Stage.ENDED,
        True,
        {},
    )


def random_terms(rng):
    levels = (Level(20, seconds=40, break_seconds=rng.choice([0, 20])), Level(40, hands=3))
    late = rng.choice([0, 3])
    return terms_of(
        rng.randint(2, 40),
        rng.randint(2, 9),
        structure=Structure(STACK, levels),
        guarantee=rng.choice([0, 2001]),
        start_time=rng.choice([None, 30]),
        late_registration_levels=late,
        re_entries=late and rng.randint(0, 2),
        rebuys=rng.choice([None, REBUYS]),
        add_on=rng.choice([None, AddOn(Price(30, 0, 500), level=1)]),
        payouts=rng.choice([(), (7000, 3000)]),
        cross_table_tie=rng.random() < 0.5,
    )


def take_a_step(hall, rng, cancels):
    tournament = hall.tournament
    player = f"p{rng.randrange(tournament.terms.max_players + 3)}"
    offered = [
        e.player_id for e in tournament.entries.values() if e.standing is Standing.REBUY_OFFERED
    ]
    steps = [hall.pay] * 4 * bool(tournament.payments) + [hall.direct] * 12 * bool(
        tournament.orders
    )
    steps += [lambda n=n: hall.play(n, rng.choice([0, 1, 1, 2])) for n in hall.dealing()]
    steps += [lambda: hall.ask(commands.register, player, name="")] * 3
    steps += [lambda: hall.ask(commands.add_on, player), hall.change]
    steps += [
        lambda: hall.ask(rng.choice([commands.rebuy, commands.decline_rebuy]), offered[0])
    ] * bool(offered)
    if rng.random() < 0.02:
        rare = [commands.pause, commands.resume, commands.resume, *[commands.cancel] * cancels]
        steps = [
            lambda: hall.ask(rng.choice(rare), "boss", reason=""),
            lambda: hall.ask(commands.unregister, player),
        ]
    hall.now += rng.random() / 2
    with contextlib.suppress(Refused):
        rng.choice(steps)()


@pytest.mark.parametrize("seed", range(80))
def test_every_tournament_ends_with_its_chips_whole_and_its_pool_paid(seed):
    rng = Random(seed)
    hall = Hall(random_terms(rng), seed, funds=rng.choice([160, 10_000]))
    for _ in range(50_000):
        take_a_step(hall, rng, cancels=seed % 8 == 0)
        tournament = hall.tournament
        assert not tournament.faulted, tournament.note
        assert (
            sum(entry.stack + entry.chips_owed for entry in tournament.entries.values())
            == tournament.chips
        )
        if tournament.stage is Stage.RUNNING and not tournament.orders:
            on_tables = sum(
                stack for table in hall.tables.values() for _, stack in table.stacks.values()
            )
            assert on_tables == sum(entry.stack for entry in tournament.entries.values())
        if tournament.stage is Stage.ENDED:
            break
    assert (tournament.stage, hall.gains["pool"], hall.sizes()) == (Stage.ENDED, 0, [])
    if tournament.cancelled:
        assert not any(hall.gains.values())
        return
    placed = money.placings(tournament)
    assert placed.keys() == tournament.entries.keys()
    assert sum(each.prize for each in placed.values()) == tournament.prize_pool()
    places = sorted(each.place for each in placed.values())
    assert all(places.index(place) == place - 1 for place in places)
