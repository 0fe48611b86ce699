"""What `table pay-out` and `tournament pay-out` share."""

from typing import Any

from dealerd.client import Player
from dealerd.formats.story import format_chips
from dealerd_services.cli.common.lists import currencies_of
from dealerd_services.cli.common.output import print_json, print_table, say


async def print_pay_out(staff: Player, name: str, response: Any, as_json: bool) -> None:
    if as_json:
        print_json(response)
        return
    say(f"{name} is paid out." if response.shares else f"{name} is paid out: nothing was left.")
    if response.shares:
        decimals = {each.code: each.decimal_places for each in await currencies_of(staff)}
        rows = [
            (
                share.player_id or "(the house)",
                format_chips(share.amount, decimals[share.currency]),
                share.currency,
            )
            for share in response.shares
        ]
        print_table(("To", "Amount", "Currency"), rows, right=("Amount",))
