"""Lists from the room: fetching their pages, and printing an admin log."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from dealerd.api.v1.common_pb2 import AdminAction
from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.api.v1.wallet_pb2 import ListCurrenciesRequest
from dealerd.client import Player, pages
from dealerd_services.cli.common.output import clock_time, print_json, print_table

_PAGE = 200


async def currencies_of(staff: Player) -> list[Currency]:
    return list((await staff.wallet.ListCurrencies(ListCurrenciesRequest())).currencies)


async def collect(
    method: Callable[[Any], Awaitable[Any]],
    request: Any,
    field: str,
    most: int = 0,
    page_size: int = _PAGE,
) -> list[Any]:
    """The items of a paged list: all, or the first `most`."""
    request.page_size = min(most or page_size, page_size)
    items: list[Any] = []
    async for page in pages(method, request):
        items += getattr(page, field)
        if 0 < most <= len(items):
            break
    return items[: most or None]


def print_actions(actions: Sequence[AdminAction], as_json: bool) -> None:
    if as_json:
        print_json({"actions": actions})
        return
    rows = [(clock_time(a.time), a.actor, a.action, a.target, a.reason, a.detail) for a in actions]
    print_table(("Time", "Who", "Did", "To", "Why", "Detail"), rows)
