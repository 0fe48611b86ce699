"""Cheats in the pots, the rake and the stacks."""

from msgspec.structs import replace

from dealerd.api.v1.events_pb2 import Event, PlayerLeft
from dealerd.api.v1.tables_pb2 import Preferences, Rake
from dealerd.api.v1.updates_pb2 import TableUpdate
from dealerd_services.table.play import commands
from tests.house import dealers
from tests.house.cheats.deal import without_the_cut_of
from tests.house.cheats.plays import cheat, played, to_the_river, until, winner_of
from tests.house.script import script_of
from tests.support.memory_table import MemoryTable


@cheat("caught", "the rules call for")
def pays_the_loser():
    def make(seed):
        always_show = Preferences(always_show=True)
        return played(seed=seed, services=dealers.RanksBackwards, preferences=always_show)

    return until(lambda script: len(script.told("pot_awarded")) == 1, make)


@cheat("caught", 'sent "hand mucked 1"')
def mucks_the_winner():
    def make(seed):
        return played(seed=seed, services=dealers.RanksBackwards)

    return until(lambda script: [e.seat for e in script.told("hand_mucked")] == [1], make)


def raked_at_ten_percent(*told_as_five):
    script = played(rake=Rake(basis_points=1000))
    script.steps[0].table.config.rake.basis_points = 500
    for info in script.told("table_changed"):
        info.config.rake.basis_points = 500
    for kind in told_as_five:
        script.told(kind)[0].rake.basis_points = 500
    return script.signed_again()


@cheat("caught", "not the table's")
def states_a_higher_rake_for_one_hand():
    return raked_at_ten_percent()


@cheat("caught", "pot awarded")
def takes_more_rake_than_it_states():
    return raked_at_ten_percent("hand_started")


@cheat("caught", "board dealt 1")
def labels_the_river_as_another_runs():
    script = played()
    script.told("board_dealt")[-1].run = 1
    return script.signed_again()


@cheat("unchecked", "voided")
def voids_on_the_river():
    with MemoryTable() as table:
        to_the_river(table)
        table.manage(commands.Void, 1)
        return script_of(table)


@cheat("caught", "voided after it was decided")
def sets_voided_skips_the_cut_and_pays():
    script = without_the_cut_of("p1")
    script.told("hand_ended")[0].summary.voided = True
    return script.signed_again()


@cheat("caught", "started the hand with")
def takes_chips_between_hands():
    with MemoryTable() as table:
        table.finish()
        seats = table.loaded.table.seats
        seats[1] = replace(seats[1], stack=seats[1].stack - 100)
        table.finish()
        return script_of(table)


@cheat("unchecked", "your stack fell")
def takes_chips_behind_a_snapshot():
    with MemoryTable() as table:
        table.finish()
        seats = table.loaded.table.seats
        seats[1] = replace(seats[1], stack=seats[1].stack - 100)
        snapshot = table.snapshot("p1")
        table.finish()
        script = script_of(table)
    script.steps.insert(script.place_of("hand_started", 1), snapshot)
    return script


@cheat("caught", "and left with 1")
def takes_chips_after_the_last_hand():
    script = played()
    left = Event(player_left=PlayerLeft(seat=1, player_id="p1", chips=1))
    script.steps.append(TableUpdate(table_id=script.table_id, events=[left]))
    return script.renumbered()


@cheat("caught", "no event had hidden")
def ranks_a_hand_by_a_secret():
    """p2 shows a loser, and is paid for the cards that a secret of that event names."""
    script = until(
        lambda script: winner_of(script) == 2 and len(script.told("hand_shown")) == 2,
        lambda seed: played(seed=seed),
    )
    for update in script.updates:
        for index, event in enumerate(update.events):
            if event.hand_shown.seat == 2:
                part = update.private[0] if update.private else update.private.add()
                part.player_id, part.seat = "p1", 1
                part.secrets.add(event_index=index, cards=event.hand_shown.cards)
    return script


@cheat("caught", "currency")
def moves_the_decimal_point_before_a_call():
    script = played()
    changed = Event(table_changed=script.told("table_changed")[-1])
    changed.table_changed.currency_decimals += 2
    script.steps[script.place_of("board_dealt", 2)].events.append(changed)
    return script
