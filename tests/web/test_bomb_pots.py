"""The browser table at a bomb pot."""

import pytest
from playwright.async_api import expect

from dealerd.api.v1.tables_pb2 import BombPot
from tests.web.test_browser import play_until, sign_in, sit

pytestmark = [pytest.mark.long, pytest.mark.asyncio(loop_scope="module")]


async def test_a_guest_sees_two_boards_and_verifies_the_hand(browser, room, club, seat_bots):
    table_id = await club.table(paused=True, bomb_pot=BombPot(every=1, ante=20, boards=2))
    await seat_bots(table_id, 2)
    page = await sign_in(browser, room)
    await sit(page, club, table_id)
    await expect(page.locator(".board")).to_have_count(2)
    await expect(page.locator(".board .card")).to_have_count(6)
    await expect(page.locator("h1")).to_have_text("Texas Hold'em Double-Board Bomb Pot")
    await play_until(page, page.locator(".mark"))

    await expect(page.locator(".mark.verified")).to_have_text("✓ Verified, with your cut")
    await expect(page.locator(".log")).to_contain_text("Second board")
    await expect(page.locator(".log")).not_to_contain_text("undefined")
    assert page.errors == []
