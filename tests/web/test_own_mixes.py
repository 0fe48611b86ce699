"""The browser table at a table's own mix."""

import pytest
from playwright.async_api import expect

from tests.support.mixes import mix_settings
from tests.web.test_browser import deal_one, play_until, sign_in, sit

pytestmark = [pytest.mark.long, pytest.mark.asyncio(loop_scope="module")]


async def test_a_guest_finds_a_mix_and_verifies_a_hand(browser, room, club, seat_bots):
    table_id = await club.table("mix", paused=True, **mix_settings("holdem, razz"))
    await seat_bots(table_id, 2)
    page = await sign_in(browser, room)
    await expect(page.locator(f'.tile[data-key="{table_id}"]')).to_contain_text("Mixed games")
    await sit(page, club, table_id)
    await play_until(page, page.locator(".mark"))

    await expect(page.locator(".mark.verified")).to_have_text("✓ Verified, with your cut")
    await deal_one(page, club, table_id)
    await expect(page.locator("h1")).to_have_text("Razz")
    assert page.errors == []
