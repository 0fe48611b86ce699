"""A house that has earned something, in few words."""

import uuid

from dealerd.api.v1.wallet_pb2 import PayRakebackResponse
from tests.wallet.wallet_client import buy_in, hand


def raked_hand(shares, name=None, **more):
    """Each player loses just their share."""
    results = {player: -share for player, share in shares.items()}
    transaction = hand(name or uuid.uuid4().hex, results, sum(shares.values()), **more)
    transaction.rake_shares.update(shares)
    return transaction


async def seat(wallet, *players, amount=1000, currency="PLAY"):
    for player in players:
        await wallet.deposit(player, amount, currency)
    purchases = [buy_in(uuid.uuid4().hex, each, amount, currency=currency) for each in players]
    assert not any(await wallet.post(*purchases))


async def earn(wallet, **shares):
    await seat(wallet, *shares)
    assert await wallet.post(raked_hand(shares)) == [""]


async def now(sql):
    return await sql.fetchval("SELECT clock_timestamp()")


async def available(wallet, currency="PLAY"):
    return (await wallet.call("GetEarnings", currency=currency)).available


async def take_out(wallet, amount, currency="PLAY", **fields):
    return await wallet.call("WithdrawEarnings", currency=currency, amount=amount, **fields)


async def adjust(wallet, player, amount, currency="PLAY", **fields):
    return await wallet.call(
        "AdjustBalance", player_id=player, currency=currency, amount=amount, **fields
    )


async def rakeback(wallet, basis_points, end_time, currency="PLAY", **fields):
    """All its pages together."""
    terms = {"currency": currency, "basis_points": basis_points, "end_time": end_time}
    whole = PayRakebackResponse()
    while True:
        page = await wallet.call("PayRakeback", **terms | fields)
        whole.MergeFrom(page)
        if not page.next_page_token:
            return whole
        fields["page_token"] = page.next_page_token


def amounts(answer):
    return {each.player_id: each.amount for each in answer.payments}
