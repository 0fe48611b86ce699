"""Bans and self-exclusions (L3), their feed, and what replicas of 0.1.0 make of them."""

import asyncio
import json
from datetime import UTC, datetime, timedelta

import pytest
import structlog

from dealerd.runtime.database import open_database
from dealerd.runtime.errors import Refused
from dealerd.runtime.generations import Cause, start_generation
from dealerd.runtime.settings import DatabaseSettings
from dealerd_services.wallet import bars, limits
from tests.support.waiting import wait_until
from tests.wallet.test_outbox_upgrade import released
from tests.wallet.wallet_client import (
    buy_in,
    cash_out,
    hand,
    paid_from_pool,
    refused,
    tournament_entry,
)

__all__ = ["released"]

RELEASED_LIMITS = "SELECT *, excluded_until > now() AS excluded FROM players WHERE id = $1"


async def changes(wallet, cursor=""):
    """Each player's ban and whether they are excluded, and the whole answer."""
    page = await wallet.ledger("ListBars", cursor=cursor)
    return [(bar.player_id, bar.banned, bar.HasField("excluded_until")) for bar in page.bars], page


async def reason_for(wallet, player):
    try:
        await wallet.call("GetBalance", by=player)
    except Refused as refusal:
        return refusal.reason
    return "none"


async def rewind(database_url):
    settings = DatabaseSettings(database_url=database_url)
    async with open_database(settings, "wallet", "dealerd_services.wallet") as pool:
        await start_generation(pool, Cause.OPERATOR)


async def test_l3_a_ban_refuses_every_purchase_and_no_payment(wallet):
    await wallet.deposit("ann", 100)
    await wallet.post(buy_in("a", "ann", 50))
    await wallet.post(tournament_entry("e", "ann", 20, 0), by="tournament")
    banned = await wallet.call("BanPlayer", player_id="ann", banned=True, request_id="b")
    assert (banned.limits.banned, banned.limits.frozen) == (True, False)

    at_table = buy_in("b", "ann", 1), hand("h", {"ann": -5, "bob": 5}), cash_out("c", "ann", 45)
    assert await wallet.post(*at_table) == ["BANNED", "", ""]
    answers = await wallet.post(
        tournament_entry("free", "ann", 0, 0),
        tournament_entry("rebuy", "ann", 5, 1),
        paid_from_pool("r", "refund", "ann", 5),
        paid_from_pool("p", "prize", "ann", 15),
        by="tournament",
    )
    assert answers == ["BANNED", "BANNED", "", ""]
    await wallet.deposit("ann", 5)
    assert (await wallet.withdraw("ann", 99)).balance == 1

    await wallet.call("BanPlayer", player_id="ann", banned=False, reason="a mistake")
    await wallet.call("BanPlayer", player_id="ann", banned=True, request_id="b")  # a late copy
    assert await wallet.post(buy_in("b", "ann", 1), buy_in("d", "ann", 1)) == ["BANNED", ""]
    actions = (await wallet.call("ListWalletActions", target="ann")).actions
    assert [each.action for each in actions if "ban" in each.action] == ["unban", "ban"]


@pytest.mark.usefixtures("quick_polls")
async def test_l3_each_replica_refuses_a_banned_players_token_and_no_excluded_one(start_wallet):
    first, second = await start_wallet(), await start_wallet()
    await first.call("ExcludePlayer", player_id="bob", days=1)
    await first.call("BanPlayer", player_id="ann", banned=True)

    async def both_say(reason):
        return {await reason_for(each, "ann") for each in (first, second)} == {reason}

    await wait_until(lambda: both_say("BANNED"))
    assert not (await second.call("GetStatement", by="bob")).lines
    await first.call("BanPlayer", player_id="ann", banned=False)
    await wait_until(lambda: both_say("none"))


async def test_l2_staff_record_an_exclusion_and_loosen_nothing(wallet):
    await wallet.call("ExcludePlayer", player_id="ann", days=30, reason="by telephone")
    limit = {"currency": "PLAY", "amount": 5, "days": 7}
    await wallet.call("SetLossLimit", by="ann", limit=limit)
    await wallet.call("SetDepositLimit", by="ann", limit=limit)
    own = (await wallet.call("SetSessionReminder", by="ann", minutes=45)).limits
    assert own.excluded_until.ToDatetime(UTC) > datetime.now(UTC) + timedelta(days=29)
    assert (own.reminder_minutes, len(own.loss_limits), len(own.deposit_limits)) == (45, 1, 1)
    [action] = (await wallet.call("ListWalletActions", target="ann")).actions
    assert (action.actor, action.action, action.detail) == ("boss", "exclude", "for 30 days")

    await wallet.call("BanPlayer", player_id="ann", banned=True)
    for method, fields in [
        ("BanPlayer", {"banned": False}),
        ("FreezePlayer", {"frozen": False}),
        ("ExcludePlayer", {"days": 1}),
    ]:
        assert (await wallet.call(method, player_id="ann", **fields)).limits == own
    for method in ("SetLossLimit", "SetDepositLimit", "SetSessionReminder"):
        with refused("PERMISSION_DENIED"):
            await wallet.call(method)
    for method, by, fields in [
        ("ExcludePlayer", None, {"player_id": "ann", "days": 0}),
        ("ExcludePlayer", None, {"player_id": "ann", "days": 1, "reason": ""}),
        ("BanPlayer", None, {"banned": True}),
        ("SetSessionReminder", "bob", {"minutes": 1441}),
        ("SetLossLimit", "bob", {"limit": limit | {"days": 0}}),
        ("SetLossLimit", "bob", {"limit": limit | {"amount": -1}}),
    ]:
        with refused("INVALID_ARGUMENT"):
            await wallet.call(method, by=by, **fields)


async def test_each_change_is_logged_for_after_a_rewind_and_a_late_copy_is_not(wallet):
    with structlog.testing.capture_logs() as entries:
        for request_id, banned in (("a", True), ("b", False), ("a", True)):
            await wallet.call("BanPlayer", player_id="ann", banned=banned, request_id=request_id)
    logged = [(each["player"], each["limits"]) for each in entries if "limits" in each]
    assert logged == [("ann", {"banned": True}), ("ann", {})]


async def test_the_feed_gives_each_change_with_the_players_whole_state(wallet, monkeypatch):
    monkeypatch.setattr(bars, "PAGE_SIZE", 2)
    nothing, page = await changes(wallet)
    assert (nothing, page.from_start, page.more) == ([], True, False)
    await wallet.call("ExcludeSelf", by="ann", days=1)
    await wallet.call("SetSessionReminder", by="dan", minutes=5)
    await wallet.call("FreezePlayer", player_id="dan", frozen=True)
    for player in ("bob", "cy", "ann"):
        await wallet.call("BanPlayer", player_id=player, banned=True)

    found, page = await changes(wallet, page.cursor)
    assert (found, page.more) == ([("bob", True, False), ("cy", True, False)], True)
    found, page = await changes(wallet, page.cursor)
    assert (found, page.from_start, page.more) == ([("ann", True, True)], False, False)
    assert (await changes(wallet, page.cursor))[1].cursor == page.cursor
    await wallet.call("BanPlayer", player_id="bob", banned=False)
    assert (await changes(wallet, page.cursor))[0] == [("bob", False, False)]
    with refused("INVALID_ARGUMENT"):
        await changes(wallet, "junk")


async def test_the_feed_skips_no_change_that_commits_late(wallet, sql):
    async with sql.transaction():
        await limits.ban(sql, "ann", True)
        await wallet.call("BanPlayer", player_id="bob", banned=True)
        found, page = await changes(wallet)
        assert found == [("bob", True, False)]

        # As a commit that has its number, and waits for the disk or a standby.
        await sql.execute("SET CONSTRAINTS ALL IMMEDIATE")
        overtaking = asyncio.create_task(wallet.call("ExcludeSelf", by="cy", days=1))
        waiting = "SELECT count(*) FROM pg_locks WHERE $1 = ANY(pg_blocking_pids(pid))"
        await wait_until(lambda: sql.fetchval(waiting, sql.get_server_pid()))
        found, page = await changes(wallet, page.cursor)
        assert found == []
    await overtaking
    assert (await changes(wallet, page.cursor))[0] == [("ann", True, False), ("cy", False, True)]


async def test_the_feed_has_the_exclusions_of_0_1_0_from_before_and_during_an_upgrade(
    released, start_wallet
):
    async with released.acquire() as old:
        await limits.exclude(old, "ann", 30)
        await limits.freeze(old, "cy", True)
        assert await old.fetchrow(RELEASED_LIMITS, "ann")
        wallet = await start_wallet()
        found, page = await changes(wallet)
        assert found == [("ann", False, True)]
        async with old.transaction():
            await limits.exclude(old, "cy", 30)
            assert (await old.fetchrow(RELEASED_LIMITS, "cy"))["excluded"]
    assert (await changes(wallet, page.cursor))[0] == [("cy", False, True)]


async def test_a_rewind_lifts_the_bans_that_it_lost_and_the_feed_starts_again(
    wallet, sql, database_url
):
    for player in ("kept", "lost"):
        await wallet.call("BanPlayer", player_id=player, banned=True)
    _, page = await changes(wallet)

    async def lost_gets(reason):
        return await reason_for(wallet, "lost") == reason

    await wait_until(lambda: lost_gets("BANNED"))
    await sql.execute("DELETE FROM bans WHERE player_id = 'lost'")
    await sql.execute("DELETE FROM bar_changes WHERE player_id = 'lost'")
    await rewind(database_url)
    await wallet.call("BanPlayer", player_id="new", banned=True)

    found, page = await changes(wallet, page.cursor)
    assert (found, page.from_start) == ([("kept", True, False), ("new", True, False)], True)
    await wait_until(lambda: lost_gets("none"))
    assert await reason_for(wallet, "kept") == "BANNED"


async def test_l2_a_running_wallet_puts_back_the_exclusions_that_a_rewind_lost(
    wallet, sql, database_url
):
    for player in ("kept", "lost", "shortened", "lengthened"):
        await wallet.call("ExcludeSelf", by=player, days=30)
    await wallet.call("BanPlayer", player_id="last", banned=True)

    async def has_heard():
        return await reason_for(wallet, "last") == "BANNED"

    async def ends():
        return dict(await sql.fetch("SELECT id, excluded_until FROM players"))

    await wait_until(has_heard)
    wanted = await ends()
    wanted["lengthened"] += timedelta(days=1)
    # Unseen by the triggers, as a rewind is.
    await sql.execute(
        """
        SET LOCAL session_replication_role = replica;
        DELETE FROM bar_changes WHERE player_id = 'lost';
        DELETE FROM players WHERE id = 'lost';
        UPDATE players SET excluded_until = now() WHERE id = 'shortened';
        UPDATE players SET excluded_until = excluded_until + '24 hours' WHERE id = 'lengthened'
        """
    )
    await rewind(database_url)

    async def are_back():
        return await ends() == wanted

    await wait_until(are_back)
    assert ("lost", False, True) in (await changes(wallet))[0]
    assert await wallet.post(buy_in("a", "lost", 1)) == ["PLAYER_EXCLUDED"]


async def test_the_new_refusals_are_stored_under_reasons_that_0_1_0_can_word(wallet, sql):
    await wallet.call("BanPlayer", player_id="ann", banned=True)
    await wallet.call("SetLossLimit", by="bob", limit={"currency": "PLAY", "amount": 0, "days": 1})
    answers = await wallet.post(buy_in("a", "ann", 1), buy_in("b", "bob", 1))
    assert answers == ["BANNED", "LOSS_LIMIT_REACHED"]
    ban, loss = [json.loads(row[0]) for row in await sql.fetch("SELECT refusal FROM transactions")]
    assert (ban["reason"], loss["reason"]) == ("PLAYER_FROZEN", "DEPOSIT_LIMIT_REACHED")
    assert loss.keys() >= {"currency", "limit", "days", "remaining"}
