"""`dealerd wallet adjust`, `rakeback`, `earnings` and `take-out`."""

import asyncio
import json

import pytest
from typer.testing import CliRunner

from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.runtime.errors import Refused
from dealerd_services.cli.operating import wallet as commands
from tests.wallet.house import now, raked_hand, seat


@pytest.fixture
def run(wallet, token):
    async def run(line, status=0):
        remote = ["--address", wallet.address, "--token", token("boss", "admin")]
        result = await asyncio.to_thread(
            CliRunner().invoke, commands.app, [*line.split(), *remote], catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.mark.long
async def test_the_house_pays_and_is_paid(wallet, run, sql):
    await wallet.call("CreateCurrency", currency=Currency(code="EUR", decimal_places=2))
    await seat(wallet, "ann", "bob", amount=5000, currency="EUR")
    await wallet.post(raked_hand({"ann": 1000, "bob": 250}, currency="EUR"))
    period = f"--currency EUR --from 2020-01-01 --until {(await now(sql)).isoformat()}"

    said = await run(f"rakeback --rate 12,5% {period} --preview")
    assert "This would pay 1.56 EUR to 2 players, and the house has 12.50 EUR" in said
    assert "Paid 1.56 EUR to 2 players." in await run(f"rakeback --rate 12.5 {period}")
    assert "Nobody got it twice." in await run(f"rakeback --rate 12.5 {period}")
    paid = json.loads(await run(f"rakeback --rate 12.5 {period} --json"))
    assert [each["amount"] for each in paid["payments"]] == [125, 31]

    why = "--currency EUR --reason amends"
    said = await run(f"adjust ann 2.50 {why} --request-id 1")
    assert said == "ann got 2.50 EUR from the house and has 3.75 (adjustment/1).\n"
    for written in ("-0.50", "\u22120,50", "-€0.50", "€-0.50"):
        assert "ann gave 0.50 EUR to the house" in await run(f"adjust ann {written} {why}")
    assert "ann got 0.50 EUR" in await run("adjust ann €0.50 --reason amends")
    assert "ann gave 0.50 EUR" in await run("adjust ann -€0.50 --reason amends")
    assert "-0.50" in await run("statement ann")
    said = await run("take-out 10€ --reason rent --request-id 1")
    assert said == "The house took out 10.00 EUR (house_withdrawal/1).\n"
    assert json.loads(await run("earnings --json"))["EUR"]["available"] == 44
    assert "+10.00" in await run("reverse house_withdrawal/1")
    assert "10.44" in await run("earnings --currency eur")

    for line, cause in [
        (f"rakeback --rate 20 {period}", "12.5% of the EUR rake .* was granted before"),
        (f"rakeback --rate 0.25 {period}", "may be 0.25% or 25%"),
        (f"rakeback --rate 100.01 {period}", "is not from 0.01% to 100%"),
        ("rakeback --rate 10 --month this --currency EUR", "does not end until"),
        (f"adjust Ann 5 {why}", "did you mean ann"),
        (f"adjust ann --5 {why}", "is negative"),
        (f"take-out -5 {why}", "is negative"),
        (f"take-out 11 {why}", "only 10.44 EUR"),
    ]:
        with pytest.raises(Refused, match=cause):
            await run(line)
    for line, missing in [
        ("adjust ann 5 --currency EUR", "--reason"),
        ("adjust ann 5 --reason amends", "--currency"),
        ("rakeback --rate 10 --from 2020-01-01 --currency EUR", "--until"),
    ]:
        assert missing in await run(line, status=2)
    assert await wallet.money("ann") == (175, 4000)
