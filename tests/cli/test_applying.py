"""`dealerd table apply` on a table that has players, and what the log then says."""

import asyncio
import contextlib
import os
import re
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from dealerd.api.v1.common_pb2 import AdminAction
from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.api.v1.lobby_pb2 import NEWS_KIND_TERMS_CHANGED
from dealerd.api.v1.tables_pb2 import SEAT_STATUS_PLAYING, SEAT_STATUS_SITTING_OUT, Rake, Seat
from dealerd.api.v1.updates_pb2 import TableSnapshot
from dealerd.api.v1.wallet_pb2 import CreateCurrencyRequest
from dealerd.client.bots import Bot
from dealerd_services.cli.operating.tables import admin_log, applying
from dealerd_services.cli.operating.tables.outcomes import Outcome
from dealerd_services.table.play.config_messages import cash_config_from, config_message
from tests.support.club import refused, table_config
from tests.support.commands import DEALERD
from tests.support.tools import ROOT
from tests.support.waiting import wait_until


def rows(text):
    return [re.split(r" {2,}", line) for line in text.splitlines()]


@pytest.fixture
def table_id(club):
    return club.unique("main")


@pytest.fixture
def declare(table_id, tmp_path):
    def declare(*lines, id=table_id):
        (tmp_path / "t.toml").write_text("\n".join(["[[table]]", f'id = "{id}"', *lines]))
        return tmp_path / "t.toml"

    return declare


@pytest.fixture
async def currency(club):
    code = club.unique("C").replace("-", "").upper()
    request = CreateCurrencyRequest(currency=Currency(code=code, decimal_places=2), reason="test")
    await club.staff.wallet.CreateCurrency(request)
    return code


async def test_a_dry_run_shows_what_applying_then_does_and_logs(
    cli, club, declare, table_id, currency
):
    usual = (f'currency = "{currency}"', "max_buy_in = 0", "min_buy_in = 5")
    file = declare('stakes = "0.50/1"', 'rake = "5%"', 'invite = ["ann"]', *usual)
    assert "would be created" in (await cli("table", "apply", file, "--dry-run")).stdout
    with refused("TABLE_NOT_FOUND"):
        await club.snapshot(table_id)
    await cli("table", "apply", file)
    before = await club.snapshot(table_id)

    more = ("rake_cap = 5", "timing.action_seconds = 12.5", "options.run_it_twice = true")
    declare('stakes = "5/10"', 'rake = "10%"', 'invite = ["bob"]', *more, *usual)
    tried = await cli("table", "apply", file, "--dry-run")
    assert (await club.snapshot(table_id)).sequence == before.sequence
    done = await cli("table", "apply", file)
    assert rows(done.stdout) == [["Table", "Outcome"], [table_id, "updated"]]
    details = rows(done.stderr[done.stderr.index("Table ") :])
    assert details[1:] == [
        [table_id, "stakes", f"0.50/1.00 {currency}", f"5.00/10.00 {currency}"],
        [table_id, "options.run_it_twice", "default", "true"],
        [table_id, "rake", "5%", "10%"],
        [table_id, "rake_cap", "none", f"5.00 {currency}"],
        [table_id, "timing.action_seconds", "20", "12.5"],
        [""],
        [f"Invited to {table_id}: bob."],
        [f"No longer invited to {table_id}: ann."],
    ]
    assert rows(tried.stdout)[3:-1] == details
    assert "new terms" not in tried.stderr + done.stderr
    assert (await cli.json("table", "apply", file, "--dry-run"))["tables"] == {
        table_id: "unchanged"
    }
    log = (await cli("table", "actions", table_id)).stdout
    assert f"rake_cap from none to 5.00 {currency}" in log
    assert f"stakes 0.50/1.00 {currency}; seats 6; currency {currency}; min_buy_in 5.00" in log

    declare('stakes = "5/10"', "seats = 3", *usual, "[[table]]", 'id = "a--b"', 'stakes = "5/10"')
    tried = await cli("table", "apply", file, "--dry-run", status=1)
    assert "would be refused: seats cannot change from 6" in tried.stdout
    assert "would be refused: ids with '--'" in tried.stdout


async def test_what_the_release_logged_is_shown_in_the_currency_too(club, currency):
    detail = f'name: "A" stakes {{ ante: 500 }} currency: "{currency}" max_buy_in: 50000'
    actions = [
        AdminAction(action="update_table", detail=detail),
        AdminAction(action="create_table", detail='name: "cut sh'),
        AdminAction(action="announce", detail=detail),
    ]
    await admin_log._reword_settings(club.staff, actions)
    assert [each.detail for each in actions] == [
        f"name A; ante 5.00 {currency}; currency {currency}; max_buy_in 500.00 {currency}",
        'name: "cut sh',
        detail,
    ]


async def test_seated_players_get_a_warning_or_a_question(cli, club, declare, table_id):
    file = declare('stakes = "5/10"')
    await cli("table", "apply", file)
    player, heard = await club.player(), []
    table = await player.sit(table_id, 1000)
    table.on_new_terms(heard.append)

    done = await cli("table", "apply", declare('stakes = "5/10"', 'rake = "5%"'))
    assert "deals 1 seated player in at new terms without asking" in done.stderr
    assert f"Seated at {table_id}: {player.id}." in done.stderr
    assert (await club.snapshot(table_id)).seats[0].status == SEAT_STATUS_PLAYING

    seen = table.state.sequence
    done = await cli.json("table", "apply", declare('stakes = "5/10"'), "--ask-players")
    assert done["tables"] == {table_id: "updated"}
    assert done["details"][table_id]["asked"] == [player.id]
    assert done["details"][table_id]["changes"] == [
        {"key": "rake", "before": "5%", "after": "none"}
    ]
    await wait_until(lambda: heard)
    assert (table.seat.status, heard) == (SEAT_STATUS_SITTING_OUT, [table.seat.new_terms])
    async with contextlib.aclosing(player.news()) as messages:
        message = await anext(each async for each in messages if each.news and each.places)
    assert [(each.kind, each.new_terms) for each in message.news] == [
        (NEWS_KIND_TERMS_CHANGED, heard[0])
    ]
    assert message.places[0].new_terms == heard[0]
    assert "rake from 5% to none" in (await cli("player", "news", player.id, "--exact-id")).stdout

    with refused("TERMS_CHANGED"):
        await table.sit_in(seen_sequence=seen)
    await table.sit_in()
    assert (table.seat.status, table.seat.new_terms) == (SEAT_STATUS_PLAYING, None)


def seat(player, *pending):
    changes = [{"key": "rake", "before": before, "after": after} for before, after in pending]
    return Seat(player_id=player, new_terms={"changes": changes} if pending else None)


@pytest.mark.parametrize(
    ("change", "ask", "asked", "unasked"),
    [
        ({"rake": Rake(basis_points=1000)}, True, ["agreed", "undecided"], []),
        ({"rake": Rake(basis_points=1000)}, False, ["undecided"], ["agreed"]),
        ({}, True, ["agreed"], []),
        ({}, False, [], ["agreed"]),
        ({"rake": Rake(basis_points=500), "name": "Another"}, True, [], []),
        ({"rake": Rake(basis_points=500), "name": "Another"}, False, [], []),
    ],
)
def test_an_outcome_tells_who_is_asked_after_an_earlier_question(change, ask, asked, unasked):
    def filled_in(**settings):
        return config_message(cash_config_from("t", table_config("holdem", **settings)))

    before = TableSnapshot(
        table={"id": "t", "config": filled_in(rake=Rake(basis_points=500))},
        seats=[seat("agreed"), seat("undecided", ("none", "5%"))],
    )
    outcome = Outcome("t")
    applying._compare(before, filled_in(**change), outcome, ask_players=ask)
    assert (outcome.asked, outcome.unasked) == (asked, unasked)


@pytest.mark.long
async def test_hours_that_send_players_away_are_warned_of(cli, club, declare):
    table_id = await club.table(paused=True)
    table = await (await club.player()).sit(table_id, 1000)
    day = f"{datetime.now(UTC) + timedelta(days=3):%a}"
    file = declare('stakes = "10/20"', f'hours = ["{day}"]', 'zone = "UTC"', id=table_id)
    tried = await cli("table", "apply", file, "--ask-players", "--dry-run")
    assert "would close now by its new hours, and cash out 1 seated player" in tried.stderr
    assert "agree" not in tried.stdout
    assert not (await club.snapshot(table_id)).table.config.hours
    assert "closes now" in (await cli("table", "apply", file)).stderr
    assert await table.wait_closed() == 1000


async def raise_the_rake(club, table_id):
    config = table_config("holdem", rake=Rake(basis_points=500))
    await club.manage("UpdateTable", table_id, config=config, ask_players=True)


async def test_a_bot_agrees_or_leaves(club):
    table_id = await club.table(paused=True)
    players = await club.players(2)
    stays, goes = [await player.sit(table_id, 1000) for player in players]
    bots = Bot(players[0], stays), Bot(players[1], goes, agrees=lambda _: False)
    staying, going = (asyncio.create_task(bot.play()) for bot in bots)
    await raise_the_rake(club, table_id)
    await going
    await stays.wait_until(
        lambda: (
            stays.state.info.config.rake.basis_points and stays.seat.status == SEAT_STATUS_PLAYING
        )
    )
    assert await goes.wait_closed() == 1000
    await stays.leave()
    await staying


@pytest.mark.long
@pytest.mark.parametrize("is_terminal", [True, False])
async def test_at_dealerd_play_only_a_person_agrees(cli, club, room, is_terminal):
    table_id, ann = await club.table(paused=True), await club.player()
    table = await ann.sit(table_id, 500)
    await raise_the_rake(club, table_id)
    terminal, keyboard = reversed(os.openpty()) if is_terminal else os.pipe()
    words = cli.words(("play", table_id), room.token(ann.id))
    playing = await asyncio.create_subprocess_exec(
        *DEALERD, *words, stdin=terminal, stdout=subprocess.PIPE
    )

    async def shows(text):
        async with asyncio.timeout(60):
            while text not in (line := (await playing.stdout.readline()).decode()):
                assert line

    try:
        await shows("rake from none to 5%")
        os.write(keyboard, b"add 10\nback\n")
        if is_terminal:
            await shows("rake from none to 5%")
            [seat] = (await club.snapshot(table_id)).seats
            assert (seat.stack, seat.status) == (510, SEAT_STATUS_SITTING_OUT)
            os.write(keyboard, b"agree\n")
            await table.wait_until(lambda: table.seat.new_terms is None)
            assert table.seat.status == SEAT_STATUS_PLAYING
            os.write(keyboard, b"quit\n")
        assert await playing.wait() == 0
        assert await table.wait_closed() == (510 if is_terminal else 500)
    finally:
        if playing.returncode is None:
            playing.kill()
            await playing.wait()
        os.close(keyboard)
        os.close(terminal)


@pytest.mark.long
async def test_the_manuals_example_is_what_a_dry_run_prints(cli, declare, table_id, currency):
    await cli(
        "table", "apply", declare(f'currency = "{currency}"', 'stakes = "0.50/1"', 'rake = "5%"')
    )
    file = declare(f'currency = "{currency}"', 'stakes = "5/10"', 'rake = "10%"')
    printed = (await cli("table", "apply", file, "--ask-players", "--dry-run")).stdout
    example = (ROOT / "docs/tables.md").read_text().split("--dry-run\n")[1].split("```")[0]
    unseated = re.sub(r"\nSeated at .*\n", "", example)
    assert rows(printed.replace(table_id, "main").replace(currency, "EUR")) == rows(unseated)
