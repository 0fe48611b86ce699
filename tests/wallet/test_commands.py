"""`dealerd wallet` and `dealerd report`, against a running wallet."""

import asyncio
import csv
import io
import json

import grpc
import pytest
from typer.testing import CliRunner

from dealerd.runtime.errors import Refused
from dealerd_services.cli.operating import report, wallet
from dealerd_services.wallet.handlers import WalletHandlers
from tests.support.commands import dealerd


@pytest.fixture
async def remote(start_wallet, token):
    service = await start_wallet()
    return "--address", service.address, "--token", token("boss", "admin")


@pytest.fixture
def run(remote):
    async def run(module, *arguments):
        result = await asyncio.to_thread(
            CliRunner().invoke, module.app, [*arguments, *remote], catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


async def test_every_wallet_command_in_turn(run):
    await run(wallet, "currency", "eur", "--decimals", "2")
    for _ in range(2):
        said = await run(
            wallet, "deposit", "ann", "1,000", "--currency", "eur", "--request-id", "1"
        )
        assert said == "ann deposited 1,000.00 EUR and has 1,000.00 (deposit/1).\n"
    paid = json.loads(await run(wallet, "withdraw", "ann", "2.50", "--currency", "EUR", "--json"))
    assert paid["balance"] == 99750
    assert "+2.50" in await run(wallet, "reverse", paid["transaction_id"], "--reason", "a slip")
    assert "Reversed by" in await run(wallet, "show", paid["transaction_id"])

    await run(wallet, "freeze", "ann")
    assert (await run(wallet, "balance", "ann")).split()[4:] == [
        "EUR",
        "1,000.00",
        "0.00",
        "Frozen.",
    ]
    await run(wallet, "freeze", "ann", "--lift")
    assert json.loads(await run(wallet, "balance", "ann", "--json"))["limits"]["frozen"] is False

    lines = json.loads(await run(wallet, "statement", "ann", "--last", "2", "--json"))["lines"]
    assert [(line["kind"], line["amount"]) for line in lines] == [
        ("reversal", 250),
        ("withdrawal", -250),
    ]
    assert "-2.50" in await run(wallet, "statement", "ann")
    assert "a slip" in await run(wallet, "actions", "ann")

    for arguments, cause in [
        (("deposit", "ann", "-5"), "amount: '-5' is negative"),
        (("deposit", "ann", "5", "--currency", "usd"), "use one of EUR, PLAY"),
        (("withdraw", "ann", "5"), "holds 0 PLAY"),
    ]:
        with pytest.raises(Refused, match=cause):
            await run(wallet, *arguments)


async def test_names_stay_text_in_every_form_of_a_report(run):
    names = ["007", "=SUM(A1)", "[bold]x", 'a,"b"', "red\x1b[31m\nline", "王小明"]
    for name in names:
        await run(wallet, "deposit", name, "1,500")

    players = json.loads(await run(report, "--json"))["players"]
    assert [(row["player_id"], row["deposits"]) for row in players] == [(n, 1500) for n in names]

    table = await run(report)
    assert "\x1b" not in table
    assert all(name in table for name in names if name.isprintable())

    rows = list(csv.DictReader(io.StringIO((await run(report, "--csv")).removeprefix("\ufeff"))))
    cells = [row["player_id"] for row in rows if row["section"] == "players"]
    assert cells[:4] + cells[5:] == ["'007", "'=SUM(A1)", "'[bold]x", 'a,"b"', "王小明"]
    assert cells[4].isprintable()
    assert [row["closing"] for row in rows[6:]] == ["-9000", "9000"]

    assert json.loads(await run(report, "--until", "2020-01-01", "--json"))["players"] == []


async def test_a_slip_credits_and_freezes_nobody_else(run, remote):
    for pasted in ("ann", "ann\r", "\ufeffann", " ann "):
        said = await run(wallet, "deposit", pasted, "1")
    assert said.startswith("ann deposited 1 PLAY and has 4")
    arguments = ["deposit", "--player=ann", "100", *remote]
    result = await asyncio.to_thread(CliRunner().invoke, wallet.app, arguments)
    assert result.exit_code == 2
    assert len(json.loads(await run(report, "--json"))["players"]) == 1
    assert "never held money" in await run(wallet, "freeze", "Ann")


async def test_a_mistake_gets_one_sentence(remote):
    async def check(player, amount, words):
        result = await dealerd("wallet", "deposit", player, amount, *remote)
        assert (result.returncode, result.stdout) == (1, "")
        assert result.stderr.startswith(f"dealerd: {words}")
        assert result.stderr.count("\n") == 1

    await asyncio.gather(
        check("ann", "2.500", "amount: '2.500' is ambiguous"),
        check("Jos\udce9", "5", "b'Jos\\xe9' is not UTF-8"),
    )


async def test_a_wallet_of_the_release_takes_deposits_without_a_warning(
    start_wallet, token, monkeypatch
):
    async def unknown_method(*_):
        refused = Refused("Method not found!")
        refused.code = grpc.StatusCode.UNIMPLEMENTED
        raise refused

    monkeypatch.setattr(WalletHandlers, "ListAccountHolders", unknown_method)
    remote = ("--address", (await start_wallet()).address, "--token", token("boss", "admin"))
    paid = await dealerd("wallet", "deposit", "ann", 5, "--request-id", 1, *remote)
    assert (paid.stdout, paid.stderr) == ("ann deposited 5 PLAY and has 5 (deposit/1).\n", "")
    assert "too old" in (await dealerd("player", "show", "ann", *remote)).stderr
