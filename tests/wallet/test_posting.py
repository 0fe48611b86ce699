"""LedgerService, as the table and tournament services use it."""

import asyncio
import random

import asyncpg
import pytest

from tests.wallet.wallet_client import (
    LARGEST,
    buy_in,
    cash_out,
    entry,
    hand,
    refused,
    tournament_entry,
    transaction,
)


async def test_a_sitting_in_one_batch_sees_its_own_earlier_steps(wallet):
    await wallet.deposit("ann", 500)
    await wallet.deposit("bob", 500)
    answers = await wallet.post(
        buy_in("a", "ann", 200),
        buy_in("b", "bob", 200),
        hand("h1", {"ann": 95, "bob": -100}, rake=5),
        hand("h2", {}),
        cash_out("too much", "ann", 296),
        cash_out("c", "ann", 295),
    )
    assert answers == ["", "", "", "", "INSUFFICIENT_FUNDS", ""]
    assert await wallet.money("ann") == (595, 0)
    assert await wallet.money("bob") == (300, 100)

    escrow = await wallet.ledger("ListEscrowBalances", table_ids=["t", "other"])
    assert [(each.player_id, each.amount) for each in escrow.balances] == [("bob", 100)]
    audit = await wallet.call("AuditLedger")
    assert (audit.problems, audit.table_ids, audit.transactions) == ([], ["t"], 7)
    totals = audit.totals[0]
    assert (totals.deposits, totals.players, totals.seats, totals.rake) == (1000, 895, 100, 5)


async def test_an_id_gets_its_first_answer_and_keeps_its_content(wallet):
    await wallet.deposit("ann", 500)
    first, other = buy_in("a", "ann", 100), buy_in("a", "ann", 101)
    reordered = transaction("a", "buy_in", *reversed(first.entries))
    assert await wallet.post(first, other, first) == ["", "TRANSACTION_ID_REUSED", ""]
    assert await wallet.post(other, reordered) == ["TRANSACTION_ID_REUSED", ""]
    assert await wallet.money("ann") == (400, 100)


async def test_a_refusal_stands_when_its_cause_has_gone(wallet):
    stale = [buy_in("a", "ann", 100), buy_in("b", "ann", 100, currency="EUR")]
    first = await wallet.ledger("PostTransactions", transactions=stale)
    assert first.answers[0].refusal.message == (
        "the player account holds 0 PLAY, and this needs 100 PLAY"
    )
    assert first.answers[1].refusal.reason == "UNKNOWN_CURRENCY"

    await wallet.call("CreateCurrency", currency={"code": "EUR", "decimal_places": 2})
    await wallet.deposit("ann", 100)
    await wallet.deposit("ann", 100, "EUR")
    assert await wallet.ledger("PostTransactions", transactions=stale) == first
    assert await wallet.money("ann") == (100, 0)


async def test_what_is_misshapen_is_refused_whole(wallet):
    await wallet.deposit("ann", 100)
    await wallet.post(buy_in("seated", "ann", 50))
    seat, player = entry("seat", 1, "ann"), entry("player", -1, "ann")
    cases = {
        "UNBALANCED_TRANSACTION": [
            hand("pays 3 with no stakes (acebusters #712)", {"ann": 3}),
            hand("wraps around to 0", {"a": LARGEST, "b": LARGEST, "c": 2}),
        ],
        "INSUFFICIENT_FUNDS": [hand("from an empty seat", {"ann": 3, "bob": -3})],
        "MALFORMED_TRANSACTION": [
            hand("negative rake", {"ann": 3}, rake=-3),
            hand("has no opposite", {"a": -LARGEST - 1, "b": LARGEST, "c": 1}),
            buy_in("backwards", "ann", -5),
            buy_in("nul", "a\0b", 5),
            buy_in("long name", "a" * 129, 5),
            buy_in("bad table", "ann", 5, table_id="t.>"),
            buy_in("", "ann", 5),
            transaction("twice", "buy_in", seat, seat, entry("player", -2, "ann")),
            transaction("another's seat", "buy_in", player, entry("seat", 1, "bob")),
            transaction("no kind", "unspecified", player, seat),
            transaction("no account", "buy_in", player, entry("unspecified", 1)),
        ],
        "UNKNOWN_CURRENCY": [buy_in("nul currency", "ann", 5, currency="\0")],
        "WRONG_POSTER": [
            transaction("mint", "deposit", entry("outside", -1), entry("player", 1, "ann")),
            tournament_entry("entry", "ann", 1, 0),
            buy_in("deposit/1", "ann", 5),
        ],
    }
    for reason, transactions in cases.items():
        assert await wallet.post(*transactions) == [reason] * len(transactions)
    assert await wallet.money("ann") == (50, 50)
    assert await wallet.problems() == []

    with refused("TOO_LARGE"):
        await wallet.post(*[hand(str(number), {}) for number in range(1001)])


async def test_money_stays_within_64_bits(wallet):
    await wallet.deposit("ann", LARGEST - 1)
    with refused("AMOUNT_TOO_LARGE", "at most 1 PLAY"):
        await wallet.deposit("bob", 2)
    await wallet.deposit("bob", 1)
    answers = await wallet.post(
        buy_in("a", "ann", LARGEST - 1),
        hand("h", {"ann": 1 - LARGEST, "bob": LARGEST - 1}),
        cash_out("c", "bob", LARGEST - 1),
    )
    assert answers == ["", "", ""]
    assert await wallet.money("bob") == (LARGEST, 0)
    with refused("REPORT_TOO_LARGE"):
        await wallet.call("GetReport")

    await wallet.withdraw("bob", LARGEST)
    await wallet.deposit("bob", LARGEST)
    assert await wallet.problems() == []


async def test_200_buy_ins_against_money_for_one_over_two_replicas(start_wallet):
    replicas = await asyncio.gather(start_wallet(), start_wallet())
    await replicas[0].deposit("ann", 100)
    answers = await asyncio.gather(
        *(replicas[n % 2].post(buy_in(f"b{n}", "ann", 100, table_id=f"t{n}")) for n in range(200))
    )
    assert sorted(answers) == [[""]] + [["INSUFFICIENT_FUNDS"]] * 199
    assert await replicas[1].money("ann") == (0, 100)


async def test_simultaneous_uses_of_an_id_post_once(wallet):
    players = [f"p{number}" for number in range(8)]
    for player in players:
        await wallet.deposit(player, 100)
    copies = await asyncio.gather(*(wallet.post(buy_in("same", "p0", 10)) for _ in players))
    assert copies == [[""]] * 8
    rivals = await asyncio.gather(*(wallet.post(buy_in("rival", name, 1)) for name in players))
    assert sorted(rivals) == [[""]] + [["TRANSACTION_ID_REUSED"]] * 7
    assert (await wallet.call("AuditLedger")).totals[0].seats == 11


async def test_crossing_batches_agree_with_their_answers_and_audit_clean_meanwhile(wallet):
    rng = random.Random(1)
    stacks = dict.fromkeys("abcdef", 50)
    for player in stacks:
        await wallet.deposit(player, 50)
        await wallet.post(buy_in(player, player, 50))

    async def settle(batch):
        moves = [(*rng.sample(list(stacks), 2), rng.randint(1, 60)) for _ in range(10)]
        answers = await wallet.post(
            *(hand(f"{batch}/{n}", {a: -x, b: x}) for n, (a, b, x) in enumerate(moves))
        )
        for (loser, winner, amount), answer in zip(moves, answers, strict=True):
            if not answer:
                stacks[loser] -= amount
                stacks[winner] += amount
        assert await wallet.problems() == []
        return answers

    answers = await asyncio.gather(*map(settle, range(20)))
    assert {answer for batch in answers for answer in batch} == {"", "INSUFFICIENT_FUNDS"}
    assert {player: (await wallet.money(player))[1] for player in stacks} == stacks


async def test_the_database_itself_refuses_rewrites(wallet, sql):
    await wallet.deposit("ann", 100)
    for statement in (
        "UPDATE entries SET amount = 1",
        "DELETE FROM entries",
        "TRUNCATE entries",
        "UPDATE transactions SET id = 'x'",
        "DELETE FROM transactions",
        "DELETE FROM actions",
        "UPDATE currencies SET decimal_places = 2",
        "UPDATE accounts SET player_id = 'bob'",
        "DELETE FROM accounts",
    ):
        with pytest.raises(asyncpg.RestrictViolationError):
            await sql.execute(statement)
    for statement in (
        "INSERT INTO entries VALUES (99, 1, 5, 5)",
        "UPDATE accounts SET balance = -1 WHERE kind = 'player'",
    ):
        with pytest.raises(asyncpg.CheckViolationError):
            await sql.execute(statement)
