"""Takes screenshots of the browser table in a real room: python scripts/screenshots.py FOLDER"""

import asyncio
import shutil
import sys
from pathlib import Path

from playwright.async_api import async_playwright, expect

from dealerd.api.v1.admin_pb2 import PauseTableRequest, ResumeTableRequest
from dealerd.api.v1.prompts_pb2 import Action
from dealerd.client import Client
from dealerd.client.bots import Bot, choose_action
from dealerd_services.bot_host import NO_RATE_LIMITS, BotHost, operator_token, table_config
from dealerd_services.local_room.keyfiles import SIGNING_KEY
from dealerd_services.local_room.room import LocalRoom

SIZES = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 390, "height": 780}}
# The game, its seats, and how many cards the guest sees of their own and the board's.
SCENES = [("holdem", 10, 6), ("seven-card-stud", 7, 7), ("anaconda", 5, 7)]


def stay_in(prompt, rng):
    if prompt.raise_to.opens and rng.random() < 0.5:
        return Action(
            raise_to=min(prompt.raise_to.only or [prompt.raise_to.max, 4 * prompt.raise_to.min])
        )
    if prompt.can_check:
        return Action(check=True)
    return Action(call=True) if prompt.call else choose_action(prompt, rng)


async def shoot(page, folder, name):
    for size, viewport in SIZES.items():
        await page.set_viewport_size(viewport)
        await page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        await page.screenshot(path=folder / f"{name}-{size}.png")


async def play_scene(page, host, folder, game, seats, cards):
    config = table_config(await host.game(game), None, seats)
    config.min_buy_in = 600
    await host.open_table(game, config)
    await host.client.admin.PauseTable(PauseTableRequest(table_id=game))
    for number, player in enumerate(await host.bots(game, seats - 1)):
        Bot(player, await player.sit(game, 1000 - 35 * number), strategy=stay_in)
    await page.evaluate(f"location.hash = 'table/{game}'")
    await page.get_by_role("button", name="Sit in seat").click()
    await page.get_by_role("button", name="Sit down").click()
    await expect(page.get_by_role("button", name="Sit out")).to_be_visible()
    await host.client.admin.ResumeTable(ResumeTableRequest(table_id=game))
    hands = 0
    while hands < 2:
        await expect(page.locator("[data-prompt]")).to_be_visible(timeout=20_000)
        hands = await page.locator(".log li > b").count()
        if hands < 2:
            await answer(page)
    while await page.locator(".own .card, .board .card").count() < cards:
        await answer(page)
        await expect(page.locator("[data-prompt]")).to_be_visible(timeout=20_000)
    await shoot(page, folder, game)


async def answer(page):
    prompt = await page.locator(".controls").get_attribute("data-prompt")
    for key in "123":
        if await page.locator("[aria-keyshortcuts=D]:disabled").count():
            await page.keyboard.press(key)
    await page.keyboard.type("cd")
    await expect(page.locator(f"[data-prompt='{prompt}']")).to_have_count(0)


async def main(folder):
    async with LocalRoom(guests=True, env=NO_RATE_LIMITS) as room, async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = await browser.new_page()
        await page.goto(room.web)
        await page.get_by_label("Your name").fill("Guest")
        await page.keyboard.press("Enter")
        await expect(page.locator(".purse")).to_contain_text("PLAY")
        key = room.folder.keys[SIGNING_KEY]
        async with Client(room.address, operator_token(key)) as client:
            for scene in SCENES:
                await play_scene(page, BotHost(client, key), folder, *scene)
            await page.get_by_role("link", name="Lobby").click()
            await expect(page.locator(".tile")).to_have_count(len(SCENES))
            await shoot(page, folder, "lobby")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
