"""Rules C9 and C10. The fake clock starts on Friday 15 January 2027, at 09:00 in Berlin."""

import pytest
from msgspec.structs import replace
from prometheus_client import REGISTRY

from dealerd.api.v1.tables_pb2 import TableInfo, TableStatus
from dealerd.fairness.receipts import breaks_in
from dealerd.formats.pledge_messages import receipt_from_proto
from dealerd_services.table.play import commands, facts
from dealerd_services.table.play.config import Opening
from dealerd_services.table.play.config_messages import cash_config_from
from tests.simulation.clock import START
from tests.support.club import FUNDS, refused, table_config

BERLIN = {"zone": "Europe/Berlin"}
HOURS = {"hours": ["Fri 09:00-09:05", "Fri 09:10-09:15"], **BERLIN}
WEEK = 7 * 24 * 60


def standing(table):
    """The lobby's status, and the minutes after 09:00 at which the table opens and closes."""
    info = TableInfo.FromString(table.database.tables[table.id].listing.info)
    times = (info.opens_at.seconds, info.closes_at.seconds)
    status = TableStatus.Name(info.status).removeprefix("TABLE_STATUS_").lower()
    return status, *((each - START) // 60 if each else None for each in times)


def until(table, minute):
    table.let_pass(START + minute * 60 + 0.1 - table.now)


def change(table, **config):
    message = table_config("holdem", min_buy_in=1, max_buy_in=0, **config)
    table.manage(commands.Update, cash_config_from(table.id, message))


def by_hours(action):
    labels = {"action": action, "by": "hours"}
    return REGISTRY.get_sample_value("dealerd_table_openings_total", labels) or 0


def test_a_reopened_table_goes_on_where_it_stopped(memory_table):
    """E55, with the journal dropped in between, as retention does."""
    table = memory_table(return_window_seconds=3600)
    table.manage(commands.Invite, "friend")
    table.start()
    table.manage(commands.Close)
    first = table.finish(folding=True).summary
    booked = set(table.ledger.answers)
    table.let_pass(10)
    assert (standing(table), table.is_loaded) == (("closed", None, None), False)
    table.database.tables[table.id].entries.clear()

    table.manage(commands.Reopen)
    with refused("BAD_BUY_IN", "at least"):
        table.sit("p1", 500)
    for player in first.players:
        table.sit(player.player_id, player.finishing_stack)
    second = table.finish(folding=True).summary
    assert (first.number, second.number, table.loaded.table.invited) == (1, 2, {"friend"})
    assert not list(breaks_in([receipt_from_proto(each.receipt) for each in (first, second)]))
    assert len(table.ledger.answers.keys() - booked) == 3
    assert table.problems() == []


def test_reopening_during_the_last_hand_keeps_its_players(memory_table):
    table = memory_table()
    table.start()
    table.manage(commands.Close)
    table.manage(commands.Reopen)
    table.finish()
    assert (table.start().number, table.told("player_left")) == (2, [])


def test_reopening_lifts_no_pause(memory_table):
    table = memory_table(players=0)
    table.manage(commands.Pause)
    table.manage(commands.Reopen)
    assert standing(table) == ("paused", None, None)


def test_a_tournaments_table_is_not_reopened(memory_table):
    table = memory_table(players=0)
    table.manage(commands.Close)
    table.loaded.table.tournament_id = "sunday"
    with refused("WRONG_KIND_OF_TABLE"):
        table.manage(commands.Reopen)


def test_the_hand_finishes_and_everyone_is_cashed_out(memory_table):
    table = memory_table(**HOURS)
    counted = by_hours("close"), by_hours("reopen")
    table.start()
    assert standing(table) == ("open", None, 5)
    until(table, 5)
    assert standing(table) == ("closing", 10, None)
    assert not table.finish().summary.voided
    assert standing(table) == ("closed", 10, None)
    assert table.balance("p1") + table.balance("p2") == 2 * FUNDS
    with refused("TABLE_CLOSED", "it opens on Fri 2027-01-15 at 09:10 Europe/Berlin") as raised:
        table.sit("p1", 1000)
    assert raised.value.metadata == {"opens_at": "2027-01-15T08:10:00Z"}

    table.fail_over()
    until(table, 10)
    assert standing(table) == ("open", None, 15)
    until(table, 15)
    assert standing(table) == ("closed", WEEK, None)
    assert (by_hours("close"), by_hours("reopen")) == (counted[0] + 2, counted[1] + 1)


@pytest.mark.parametrize(
    ("minute", "expected"), [(7, ("closed", 10, None)), (WEEK + 11, ("open", None, WEEK + 15))]
)
def test_after_an_outage_only_the_present_counts(memory_table, minute, expected):
    table = memory_table(players=0, **HOURS)
    table.run(table._replica.host.unload(range(128)))
    table.let_pass()
    until(table, minute)
    steps = len(table.views)
    table.fail_over()
    assert (standing(table), len(table.views)) == (expected, steps + 1)


def test_a_sit_that_loads_the_table_is_judged_by_the_hours_of_now(memory_table):
    table = memory_table(players=0, **HOURS)
    until(table, 5)
    table.run(table._replica.host.unload(range(128)))
    until(table, 11)
    assert table.sit("p1", 1000).seat == 1


def test_an_admins_close_holds_until_a_reopen(memory_table):
    table = memory_table(players=0, **HOURS)
    until(table, 6)
    table.manage(commands.Close)
    until(table, 11)
    assert (standing(table), table.is_loaded) == (("closed", None, None), False)
    with refused("TABLE_CLOSED"):
        change(table)
    until(table, 16)
    table.manage(commands.Reopen, True)
    assert standing(table) == ("closed", WEEK, None)


def test_an_admin_opens_early_and_closes_early(memory_table):
    table = memory_table(players=0, **HOURS)
    table.manage(commands.Close, True)
    change(table, name="Another name", **HOURS)
    assert standing(table) == ("closed", 10, None)
    until(table, 6)
    table.manage(commands.Reopen)
    change(table, **HOURS)
    assert standing(table) == ("open", None, 15)
    change(table)
    with refused("BAD_CONFIG", "no hours"):
        table.manage(commands.Close, True)


def test_a_pause_outlasts_the_night(memory_table):
    table = memory_table(players=1, **HOURS)
    table.manage(commands.Pause)
    until(table, 5)
    assert (standing(table), table.balance("p1")) == (("closed", 10, None), FUNDS)
    until(table, 10)
    assert standing(table) == ("paused", None, 15)
    table.manage(commands.Close, True)
    table.manage(commands.Resume)
    change(table)
    assert standing(table) == ("open", None, None)


def test_new_hours_hold_at_once_and_ask_nobody(memory_table):
    table = memory_table(players=1)
    config = replace(table.loaded.table.config, opening=Opening(("Fri 08:00-10:00",), **BERLIN))
    table.manage(commands.Update, config, True)
    assert standing(table) == ("open", None, 60)
    assert not table.seat(1).HasField("new_terms")
    change(table, hours=["Fri 10:00-11:00"], **BERLIN)
    assert standing(table) == ("closed", 60, None)


def test_a_frozen_table_waits_and_catches_up(memory_table):
    table = memory_table(players=1, **HOURS)
    table.loaded.table.frozen = True
    until(table, 6)
    assert table.balance("p1") < FUNDS
    with refused("TABLE_FROZEN", "resume it first"):
        table.manage(commands.Reopen)
    table.manage(commands.Resume)
    assert (standing(table), table.balance("p1")) == (("closed", 10, None), FUNDS)


@pytest.mark.parametrize("minute", [1, 6])
def test_the_hours_never_open_a_table_that_was_paid_out(memory_table, minute):
    table = memory_table(players=1, **HOURS)
    until(table, minute)
    table.send(commands.PayOut("boss", "test"))
    until(table, 11)
    assert standing(table) == ("closed", None, None)


def test_a_table_without_hours_stores_no_schedule(memory_table):
    table = memory_table(players=1)
    for command in (commands.Close, commands.Reopen, commands.Pause, commands.Close):
        table.manage(command)
    entries = table.database.tables[table.id].entries.items()
    stored = [table.sealer.open_entry(table.id, *entry).facts for entry in entries]
    assert facts.ScheduleSet not in {type(fact) for step in stored for fact in step}


@pytest.mark.parametrize(
    ("table_id", "config", "cause"),
    [
        ("t", {"hours": ["Fri"]}, "hours need a zone"),
        ("t", BERLIN, "there are none"),
        ("t", {"hours": ["Fri"] * 29, **BERLIN}, "28"),
        ("t", {"max_tables": 51}, "at most 50"),
        ("t" * 56, {"max_tables": 2}, "at most 55 characters"),
    ],
)
def test_settings_that_are_refused(table_id, config, cause):
    with refused("BAD_CONFIG", cause):
        cash_config_from(table_id, table_config("holdem", **config))
