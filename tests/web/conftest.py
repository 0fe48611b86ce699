import asyncio
import shutil

import pytest
from playwright.async_api import async_playwright

from dealerd.api.v1.prompts_pb2 import Action
from dealerd.client.bots import Bot, choose_action


@pytest.fixture
async def browser():
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if path is None:
        pytest.skip("needs Chromium on the PATH")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path)
        yield browser
        await browser.close()


def never_fold(prompt, rng):
    if prompt.can_check:
        return Action(check=True)
    return Action(call=True) if prompt.call else choose_action(prompt, rng)


@pytest.fixture
async def seat_bots(club):
    """Seats bots who stay to the showdown."""
    tasks = []

    async def seat_bots(table_id, count, stack=1000):
        for player in await club.players(count):
            bot = Bot(player, await player.sit(table_id, stack), strategy=never_fold)
            tasks.append(asyncio.create_task(bot.play()))

    yield seat_bots
    for task in tasks:
        task.cancel()
