"""A refused transaction keeps its id, and makes no account."""

import asyncio

from tests.wallet.wallet_client import buy_in, hand, refused, tournament_entry


async def accounts(sql):
    return await sql.fetchval("SELECT count(*) FROM accounts")


async def test_no_kind_of_refusal_makes_an_account_nor_does_its_repeat(wallet, sql):
    await wallet.deposit("cold", 100)
    await wallet.call("FreezePlayer", player_id="cold", frozen=True)
    before = await accounts(sql)
    at_tables = [buy_in("a", "ann", 5), buy_in("b", "cold", 5), hand("h", {"x": 1, "y": -2}, 1)]
    for _ in range(2):
        assert await wallet.post(*at_tables, buy_in("a", "bob", 5)) == [
            "INSUFFICIENT_FUNDS",
            "PLAYER_FROZEN",
            "INSUFFICIENT_FUNDS",
            "TRANSACTION_ID_REUSED",
        ]
        entry = tournament_entry("e", "ann", 5, 1)
        assert await wallet.post(entry, by="tournament") == ["INSUFFICIENT_FUNDS"]
        with refused("INSUFFICIENT_FUNDS"):
            await wallet.withdraw("nobody", 1)
    assert await accounts(sql) == before

    await wallet.deposit("ann", 100)
    assert await wallet.post(at_tables[0]) == ["INSUFFICIENT_FUNDS"]
    assert (await accounts(sql), await wallet.problems()) == (before + 1, [])


async def test_a_new_account_stays_if_anything_in_the_batch_has_used_it(wallet, sql):
    await wallet.deposit("ann", 100)
    batch = [buy_in("a", "ann", 101), buy_in("b", "ann", 60), buy_in("c", "bob", 1)]
    batch.append(hand("empties it again", {"ann": -60}, rake=60))
    assert await wallet.post(*batch) == ["INSUFFICIENT_FUNDS", "", "INSUFFICIENT_FUNDS", ""]
    assert (await accounts(sql), await wallet.problems()) == (4, [])


async def test_refusals_and_first_deposits_race_for_the_same_new_accounts(wallet, sql):
    players = [f"p{number}" for number in range(10)]
    calls = []
    for player in players:
        calls += [wallet.post(buy_in(f"{player}/{n}", player, 500)) for n in range(2)]
        calls.append(wallet.deposit(player, 100))
    await asyncio.gather(*calls)
    assert [await wallet.money(player) for player in players] == [(100, 0)] * 10
    assert (await accounts(sql), await wallet.problems()) == (11, [])
