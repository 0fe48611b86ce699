"""The browser table, when its player is asked about new terms (C8)."""

import pytest
from playwright.async_api import expect

from dealerd.api.v1.tables_pb2 import SEAT_STATUS_SITTING_OUT, Rake
from tests.support.club import table_config
from tests.web.test_browser import sign_in, take_seat

pytestmark = [pytest.mark.long, pytest.mark.asyncio(loop_scope="module")]


async def test_a_guest_agrees_only_to_terms_that_they_were_shown(browser, room, club):
    async def ask(basis_points):
        config = table_config("holdem", rake=Rake(basis_points=basis_points))
        await club.manage("UpdateTable", table_id, config=config, ask_players=True)

    async def read(change):
        await page.get_by_role("button", name="See the new terms").click()
        await expect(page.get_by_role("listitem").filter(has_text="rake")).to_have_text(change)

    table_id = await club.table(paused=True)
    page = await sign_in(browser, room)
    await take_seat(page, table_id)
    await page.get_by_role("button", name="Sit out").click()
    await expect(page.get_by_role("button", name="I'm back")).to_be_visible()
    await ask(500)
    await read("rake: from none to 5%")
    await ask(1000)
    await page.get_by_role("button", name="Agree").click()
    await expect(page.get_by_text("terms have changed since")).to_be_visible()
    assert (await club.snapshot(table_id)).seats[0].status == SEAT_STATUS_SITTING_OUT

    await read("rake: from none to 10%")
    await page.get_by_role("button", name="Agree").click()
    await expect(page.get_by_role("button", name="Sit out")).to_be_visible()
    assert page.errors == []
