"""What others see of the ledger: JetStream, the audit and the metrics."""

import nats
from prometheus_client import REGISTRY

from dealerd.api.v1.ledger_pb2 import PostedTransaction
from tests.support.waiting import wait_until
from tests.wallet.wallet_client import buy_in, hand


async def test_posted_transactions_reach_jetstream_in_order_after_an_outage(
    wallet, nats_server, sql, cleanup
):
    await sql.execute("SELECT setval('transaction_sequence', 16382)")  # where a varint grows
    await wallet.deposit("ann", 100, request_id="1")
    await nats_server.process.stop()
    batch = buy_in("b", "ann", 100), buy_in("refused", "ann", 1), hand("h", {"ann": -3}, rake=3)
    await wallet.post(*batch)
    await wallet.post(*batch)
    await nats_server.process.start()
    await wait_until(lambda: sql.fetchval("SELECT count(*) = 0 FROM ledger_outbox"))

    client = await nats.connect(nats_server.url)
    cleanup.push_async_callback(client.close)
    stream = client.jetstream()
    assert (await stream.stream_info("DEALERD_LEDGER")).state.messages == 3
    expected = [("deposit", "deposit/1"), ("buy_in", "b"), ("hand", "h")]
    for number, (kind, name) in enumerate(expected, start=1):
        message = await stream.get_msg("DEALERD_LEDGER", number)
        assert message.subject == f"dealerd.v1.ledger.{kind}"
        heard = PostedTransaction.FromString(message.data)
        heard.transaction.entries.sort(key=lambda entry: entry.amount)
        assert heard == (await wallet.call("GetTransaction", transaction_id=name)).posted


async def test_the_periodic_check_finds_old_damage_and_clears_when_it_is_mended(start_wallet, sql):
    wallet = await start_wallet(ledger_check_seconds=0.01, ledger_check_rows=3)
    await wallet.deposit("ann", 100)
    await wallet.post(buy_in("b", "ann", 80))
    await wallet.post(*(hand(f"h{number}", {"ann": -1}, rake=1) for number in range(10)))

    def gauge(name, **labels):
        return REGISTRY.get_sample_value(f"dealerd_{name}", labels)

    await wait_until(lambda: gauge("chips_in_play", currency="PLAY") == 70)
    assert (gauge("rake_collected", currency="PLAY"), gauge("ledger_problems")) == (10, 0)

    await sql.execute("SET session_replication_role = replica")  # as a bad restore might
    await sql.execute("UPDATE entries SET amount = 81 WHERE amount = 80")
    await wait_until(lambda: gauge("ledger_problems") == 2)
    assert 'transaction "b" does not balance' in (await wallet.problems())[0]
    await sql.execute("UPDATE entries SET amount = 80 WHERE amount = 81")
    await wait_until(lambda: gauge("ledger_problems") == 0)

    await sql.execute("UPDATE accounts SET balance = 21 WHERE kind = 'player'")
    await wait_until(lambda: gauge("ledger_problems") == 2)
    imbalance, account = await wallet.problems()
    assert imbalance == "the PLAY accounts add up to 1, not to 0"
    assert account.endswith('("ann PLAY") holds 21, but its entries come to 20')


async def test_a_problem_gives_its_amounts_with_the_currencys_decimals(wallet, sql):
    await wallet.deposit("ann", 500)
    await sql.execute("SET session_replication_role = replica")
    await sql.execute("UPDATE currencies SET decimal_places = 2")
    await sql.execute("UPDATE entries SET amount = 507 WHERE amount = 500")
    await sql.execute("UPDATE accounts SET balance = 510 WHERE kind = 'player'")
    problems = "\n".join(await wallet.problems())
    assert "accounts add up to 0.10 PLAY, not to 0" in problems
    assert "its entries add up to 0.07 PLAY" in problems
    assert "holds 5.10 PLAY, but its entries come to 5.00 PLAY" in problems
