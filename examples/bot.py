"""A bot for any game: python examples/bot.py ADDRESS TOKEN TABLE BUY_IN HANDS"""

import asyncio
import sys

from dealerd.client import Client


async def main(address: str, token: str, table_id: str, buy_in: int, hands: int) -> None:
    async with Client(address, token) as client:
        table = await client.sit(table_id, buy_in)
        verdicts: list[bool] = []
        table.on_hand(lambda hand: verdicts.append(hand.verified))
        while await table.wait_until(lambda: table.prompt or len(verdicts) >= hands):
            prompt = table.prompt
            if prompt is None or len(verdicts) >= hands:
                break
            if prompt.can_decline:
                await table.decline()
            elif prompt.HasField("cards"):
                await table.choose(prompt.cards.candidates[: prompt.cards.min])
            elif prompt.bring_in:
                await table.bring_in()
            elif prompt.can_check:
                await table.check()
            elif table.seat and prompt.call <= table.seat.stack // 4:
                await table.call()
            else:
                await table.fold()
        chips = await table.leave()
        print(f"{sum(verdicts)} deals verified; left with {chips} chips")


if __name__ == "__main__":
    address, token, table_id, buy_in, hands = sys.argv[1:]
    asyncio.run(main(address, token, table_id, int(buy_in), int(hands)))
