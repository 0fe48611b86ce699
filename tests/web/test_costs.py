"""What the browser says of a table before a player sits."""

import pytest
from playwright.async_api import expect

from dealerd.api.v1.tables_pb2 import BombPot, Rake
from tests.web.test_browser import sign_in

pytestmark = [pytest.mark.long, pytest.mark.asyncio(loop_scope="module")]


async def test_the_lobby_and_the_buy_in_name_rake_cap_and_bomb_pots(browser, room, club):
    table_id = await club.table(
        rake=Rake(basis_points=250, cap=30),
        options={"hand_cap": "200"},
        bomb_pot=BombPot(every=10, ante=20, boards=2),
    )
    costs = (
        "Rake 2.5% up to 30 · At most 200 a player in one hand"
        " · Double-board bomb pot of 20 every 10 hands"
    )
    page = await sign_in(browser, room)
    tile = page.locator(f'.tile[data-key="{table_id}"]')
    await expect(tile).to_contain_text(costs)
    await tile.click()
    await page.get_by_role("button", name="Sit in seat").first.click()
    await expect(page.locator("dialog")).to_contain_text(costs)
    assert page.errors == []
