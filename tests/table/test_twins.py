"""Rule C11, with real actors and keepers on the simulation's fakes."""

import asyncio
import itertools
from random import Random

import pytest
from msgspec.structs import replace

from dealerd.api.v1.tables_pb2 import TABLE_STATUS_CLOSED
from dealerd.api.v1.updates_pb2 import TableSnapshot
from dealerd.poker import Stakes
from dealerd.runtime.errors import Refused
from dealerd_services.table import formats
from dealerd_services.table.play import commands
from dealerd_services.table.play.config import Opening
from dealerd_services.table.play.config_messages import cash_config_from
from tests.simulation.clock import START, FakeTimeLoop, clock
from tests.simulation.templates import TABLES, RoomWithTwins
from tests.support.club import FUNDS, refused, table_config

MAIN, SECOND, THIRD = TABLES
PLAYERS = ("ann", "bob", "cy", "di", "ed", "flo")


class Family:
    """Three tables of two seats at most. Players sit out, so no hand is ever in play."""

    def __init__(self, runner, **config):
        self._runner = runner
        self._ids = map(str, itertools.count())
        timing = {"seat_hold_seconds": 10, "pause_seconds": 0}
        message = table_config(
            "holdem", timing=timing, name="Main", seats=2, max_tables=3, **config
        )
        self.config = cash_config_from(MAIN, message)
        self.room = runner.run(self._open())
        self.manage(MAIN, commands.Create, self.config)

    async def _open(self):
        room = RoomWithTwins(Random(0), dict.fromkeys(PLAYERS, FUNDS), None)
        room.format = formats.NEWEST
        return room

    def send(self, table_id, command):
        outcome = self._runner.run(self.room.send(table_id, command))
        if isinstance(outcome, Refused):
            raise outcome
        return outcome

    def ask(self, table_id, player, kind, *fields):
        return self.send(table_id, kind(player, next(self._ids), *fields))

    def manage(self, table_id, kind, *fields):
        self.ask(table_id, "boss", kind, "test", *fields)
        self.let_pass()

    def sit(self, table_id, *players):
        for player in players:
            self.ask(table_id, player, commands.Sit, player, 1000)
            self.ask(table_id, player, commands.SitOut)
        self.let_pass()

    def leave(self, table_id, *players):
        for player in players:
            self.ask(table_id, player, commands.Leave)

    def let_pass(self, seconds=3):
        self._runner.run(asyncio.sleep(seconds))

    def do(self, work):
        async def on_the_loop():
            return work()

        return self._runner.run(on_the_loop())

    def snapshot(self, table_id):
        return TableSnapshot.FromString(self.send(table_id, commands.Look(())).snapshot)

    @property
    def open(self):
        return [table.id for table in self.room.listed() if table.status != TABLE_STATUS_CLOSED]


@pytest.fixture
def family():
    with asyncio.Runner(loop_factory=FakeTimeLoop) as runner:
        yield lambda **config: Family(runner, **config)


def test_twins_open_when_all_are_full_and_close_when_spare(family):
    """E57."""
    tables = family()
    tables.sit(MAIN, "ann")
    assert tables.open == [MAIN]
    tables.sit(MAIN, "bob")
    tables.let_pass(60)
    assert tables.open == [MAIN, SECOND]
    twin = tables.snapshot(SECOND).table
    assert (twin.config.name, twin.template_id, twin.config.max_tables) == ("Main 2", MAIN, 0)
    with refused("TABLE_FULL", f"sit at {SECOND}") as raised:
        tables.sit(MAIN, "cy")
    assert raised.value.metadata == {"table_id": SECOND}

    tables.sit(SECOND, "cy", "di")
    tables.sit(THIRD, "ed", "flo")
    assert sorted(name for name, stored in tables.room.database.tables.items()) == list(TABLES)
    tables.leave(SECOND, "cy", "di")
    tables.leave(THIRD, "ed")
    tables.let_pass(8)
    assert tables.open == [MAIN, SECOND, THIRD]
    tables.let_pass(5)
    assert tables.open == [MAIN, THIRD]
    tables.sit(THIRD, "ed")
    assert tables.open == [MAIN, SECOND, THIRD]

    tables.leave(MAIN, "ann", "bob")
    tables.leave(THIRD, "ed", "flo")
    tables.let_pass(30)
    assert (tables.open, tables.room.replicas[-1].host.actors) == ([MAIN], {})


def test_replicas_that_all_think_they_own_the_template_open_one_twin(family):
    tables = family()
    tables.sit(MAIN, "ann")
    tables.do(tables.room._add_owner)
    tables.do(tables.room._add_owner)
    tables.sit(MAIN, "bob")
    tables.let_pass(10)
    assert (tables.open, tables.snapshot(SECOND).sequence) == ([MAIN, SECOND], 1)


def test_changes_and_invitations_reach_a_twin_also_across_a_failover(family):
    tables = family(invitation_only=True)
    for player in ("ann", "bob", "cy", "di"):
        tables.manage(MAIN, commands.Invite, player)
    tables.sit(MAIN, "ann", "bob")
    tables.sit(SECOND, "cy")
    higher = replace(tables.config, stakes=Stakes(small_blind=10, big_blind=20))
    tables.ask(MAIN, "boss", commands.Update, "test", higher)
    tables.ask(MAIN, "boss", commands.Invite, "test", "di", True)
    tables.do(tables.room.calm_down)
    tables.let_pass()

    twin = tables.snapshot(SECOND)
    assert twin.table.config.stakes.big_blind == 20
    assert [change.key for change in twin.seats[0].new_terms.changes] == ["stakes"]
    with refused("NOT_INVITED"):
        tables.sit(SECOND, "di")
    for command in ((commands.Update, higher), (commands.Invite, "di")):
        with refused("WRONG_KIND_OF_TABLE", f"follows {MAIN}"):
            tables.manage(SECOND, *command)


def test_an_invitation_is_taken_back_at_a_closed_twin_too(family):
    tables = family(invitation_only=True)
    for player in ("ann", "bob", "cy"):
        tables.manage(MAIN, commands.Invite, player)
    tables.sit(MAIN, "ann", "bob")
    tables.manage(MAIN, commands.Close)
    tables.let_pass(10)
    tables.manage(MAIN, commands.Invite, "cy", True)
    assert (tables.open, tables.room.database.tables[SECOND].listing.admitted) == (
        [],
        ("ann", "bob"),
    )
    tables.let_pass(10)
    assert tables.room.replicas[-1].host.actors == {}


def test_a_frozen_twin_follows_its_template_and_moves_no_chip(family):
    tables = family(invitation_only=True)
    for player in ("ann", "bob", "cy", "di"):
        tables.manage(MAIN, commands.Invite, player)
    tables.sit(MAIN, "ann", "bob")
    tables.sit(SECOND, "cy")
    tables.room.replicas[-1].host.actors[SECOND].session.loaded.table.frozen = True
    tables.manage(MAIN, commands.Invite, "di", True)
    with refused("NOT_INVITED"):
        tables.send(SECOND, commands.Look(("di",), ("di",)))

    tables.manage(MAIN, commands.Close)
    assert tables.room.ledger.balances["player", "cy"] == FUNDS - 1000
    tables.ask(SECOND, "boss", commands.Resume, "test")
    with refused("TABLE_CLOSED"):
        tables.sit(SECOND, "ann")
    tables.let_pass()
    assert tables.room.ledger.balances["player", "cy"] == FUNDS


def test_closing_the_template_closes_its_twins(family):
    tables = family()
    tables.sit(MAIN, "ann", "bob")
    tables.sit(SECOND, "cy")
    tables.manage(MAIN, commands.Close)
    assert (tables.open, tables.room.ledger.balances["player", "cy"]) == ([], FUNDS)
    tables.manage(MAIN, commands.Reopen)
    assert tables.open == [MAIN]


def test_twins_close_with_the_hours_and_only_the_template_opens_with_them(family):
    tables = family(hours=["Fri 08:00-08:01", "Fri 08:02-08:03"], zone="UTC")
    tables.sit(MAIN, "ann", "bob")
    tables.sit(SECOND, "cy")
    assert tables.snapshot(SECOND).table.closes_at.seconds == START + 60
    tables.let_pass(START + 60.2 - tables.do(clock))
    assert tables.open == []
    tables.let_pass(65)
    assert tables.open == [MAIN]


def test_a_twin_that_an_admin_closed_is_passed_over_until_reopened(family):
    tables = family()
    tables.sit(MAIN, "ann", "bob")
    tables.manage(SECOND, commands.Close)
    tables.manage(SECOND, commands.Reopen)
    assert tables.open == [MAIN, THIRD]
    tables.sit(THIRD, "cy", "di")
    assert tables.open == [MAIN, SECOND, THIRD]


def test_a_lower_limit_sends_nobody_away_and_a_pause_opens_no_twin(family):
    tables = family()
    tables.manage(MAIN, commands.Pause)
    tables.sit(MAIN, "ann", "bob")
    assert tables.open == [MAIN]
    tables.manage(MAIN, commands.Resume)
    tables.sit(SECOND, "cy")
    tables.manage(MAIN, commands.Update, replace(tables.config, opening=Opening()))
    tables.let_pass(30)
    assert tables.open == [MAIN, SECOND]
    tables.leave(SECOND, "cy")
    tables.let_pass(15)
    assert tables.open == [MAIN]


def test_a_waiting_list_stays_with_its_table(family):
    tables = family()
    tables.sit(MAIN, "ann", "bob")
    tables.ask(MAIN, "cy", commands.JoinWaitlist, "cy")
    tables.sit(SECOND, "cy")
    tables.leave(MAIN, "ann")
    tables.let_pass()
    assert [seat.player_id for seat in tables.snapshot(MAIN).seats if seat.held_until.seconds] == [
        "cy"
    ]
