"""The rule of `dealerd.runtime.repeats` in the wallet, and what it stores to keep it."""

import asyncio

import pytest
from google.protobuf.message import DecodeError

from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.api.v1.wallet_pb2 import PlayerLimits
from dealerd.runtime.stored import Unreadable
from dealerd_services.wallet import refusals
from dealerd_services.wallet.transactions import Account, Entry, Kind, Transaction, fingerprint
from tests.wallet.wallet_client import refused

EURO = {"code": "EUR", "decimal_places": 2}


async def test_rule_1_a_refused_limit_stays_refused_when_its_currency_has_come(wallet):
    def set_limit(amount):
        limit = {"currency": "EUR", "amount": amount, "days": 1}
        return wallet.call("SetDepositLimit", by="ann", request_id="r", limit=limit)

    # More copies than the pool has connections.
    copies = await asyncio.gather(*(set_limit(5) for _ in range(12)), return_exceptions=True)
    assert {each.reason for each in copies} == {"UNKNOWN_CURRENCY"}
    await wallet.call("CreateCurrency", currency=EURO)
    with refused("UNKNOWN_CURRENCY", "it has PLAY$"):
        await set_limit(5)
    with refused("REQUEST_ID_REUSED"):
        await set_limit(6)
    assert (await wallet.call("GetPlayerLimits", by="ann")).limits.deposit_limits == []


async def test_rule_3_a_refused_request_has_used_its_id_unless_it_was_malformed(wallet, sql):
    play = {"code": "PLAY", "decimal_places": 2}
    with refused("CURRENCY_EXISTS"):
        await wallet.call("CreateCurrency", request_id="r", currency=play)
    with refused("REQUEST_ID_REUSED"):
        await wallet.call("CreateCurrency", request_id="r", currency=EURO)

    # 0.1.0 takes what is stored for a success, so it must fail to parse a refusal.
    stored = await sql.fetchval("SELECT answer FROM requests")
    for kind in (Currency, PlayerLimits):
        with pytest.raises(DecodeError):
            kind.FromString(stored)

    with refused("INVALID_ARGUMENT"):
        await wallet.call("CreateCurrency", request_id="slip", currency={"code": "eur"})
    await wallet.call("CreateCurrency", request_id="slip", currency=EURO)


async def test_rule_2_holds_for_a_request_that_version_0_1_0_answered(wallet, sql):
    digest = bytes.fromhex("2a481e361f1bce88daf01efdc7542475fbdd3bfc5c1b05d588f4bd61564b37bf")
    first = PlayerLimits(frozen=True)
    await sql.execute(
        "INSERT INTO requests VALUES ('boss', 'f', $1, $2)", digest, first.SerializeToString()
    )
    again = await wallet.call("FreezePlayer", request_id="f", player_id="ann", frozen=True)
    assert again.limits == first
    assert not (await wallet.call("GetPlayerLimits", by="ann")).limits.frozen


def test_fingerprints_are_those_of_version_0_1_0():
    hand = (
        Entry(Account.SEAT, 95, "ann", "1"),
        Entry(Account.SEAT, -100, "bob", "2"),
        Entry(Account.RAKE, 5),
        Entry(Account.SEAT, 0, "cy", "3"),
    )
    entry = Entry(Account.PLAYER, -53, "ann"), Entry(Account.RAKE, 3), Entry(Account.PRIZE_POOL, 50)
    deposit = Entry(Account.PLAYER, 5, "ann"), Entry(Account.OUTSIDE, -5)
    transactions = [
        Transaction("h", Kind.HAND, "PLAY", hand, "t"),
        Transaction("e", Kind.TOURNAMENT_ENTRY, "PLAY", entry, tournament_id="cup"),
        Transaction("deposit/1", Kind.DEPOSIT, "PLAY", deposit),
        Transaction("reversal/1", Kind.REVERSAL, "", (), reverses="deposit/1"),
    ]
    assert [fingerprint(each).hex() for each in transactions] == [
        "4517fd605500d99ece69979233a864b0",
        "762d1f8b13271a94594de440da3e95a3",
        "94f42a3770420d5c91486ed3f13fea71",
        "92c1e1457338f4bf69855759ee3c1cdc",
    ]


@pytest.mark.parametrize(
    "reason",
    [
        "MALFORMED_TRANSACTION",
        "UNBALANCED_TRANSACTION",
        "UNKNOWN_CURRENCY",
        "UNKNOWN_TRANSACTION",
        "NOT_REVERSIBLE",
    ],
)
def test_a_refusal_is_stored_as_in_version_0_1_0_whatever_its_class_is_called(reason, monkeypatch):
    stored = f'{{"reason": "{reason}", "message": "not {{so}}", "field": "id"}}'
    read = refusals.from_stored(stored, 0)
    assert (read.reason, read.message, read.metadata) == (reason, "not {so}", {"field": "id"})
    monkeypatch.setattr(type(read), "reason", "RENAMED")
    assert refusals.to_stored(refusals.from_stored(stored, 0)) == stored


@pytest.mark.parametrize(
    "stored",
    [
        '{"reason": "TICKET_EXPIRED", "message": "too late"}',
        '{"reason": "INSUFFICIENT_FUNDS", "tickets": 0}',
        '["PLAYER_FROZEN"]',
        "PLAYER_FROZEN",
    ],
)
def test_a_stored_refusal_of_an_unknown_kind_or_shape_is_unreadable(stored):
    with pytest.raises(Unreadable, match="newer dealerd"):
        refusals.from_stored(stored, 0)
