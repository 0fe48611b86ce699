"""The browser table, in headless Chromium against a real room."""

import asyncio

import pytest
from playwright.async_api import expect

from dealerd.api.v1.tournament_service_pb2 import CreateTournamentRequest
from dealerd.api.v1.tournaments_pb2 import BlindLevel, BlindStructure, TournamentConfig
from dealerd.client.bots import enter_tournament

pytestmark = pytest.mark.asyncio(loop_scope="module")
expect.set_options(timeout=30_000)

# Changes the first board card on its way into the page, as a room that lied about it would.
TAMPER = """
const honestFetch = fetch;
window.fetch = async (url, options) => {
  const response = await honestFetch(url, options);
  if (!String(url).endsWith("/Watch")) return response;
  const swap = new TransformStream({ transform(chunk, out) {
    const text = String.fromCharCode(...chunk);
    const match = /"boardDealt"[^]*?"name": ?"./.exec(text);
    if (match) chunk[match.index + match[0].length - 1] = match[0].endsWith("7") ? 56 : 55;
    out.enqueue(chunk);
  } });
  return new Response(response.body.pipeThrough(swap), response);
};
"""

# A room that drops the player's seal.
UNCUT = """
const honestFetch = fetch;
window.fetch = (url, { body, ...options } = {}) => {
  if (/[/](Sit|Cut)$/.test(url)) body = body.replace(/(ealedCut":")[^"]*/, "$1");
  return honestFetch(url, { body, ...options });
};
"""
# Calls of the method that `window.hanging` names get no answer. Their time runs out quickly.
HANGING = """
const [honestFetch, honestTimer, honestTimeout] = [fetch, setTimeout, AbortSignal.timeout];
const hurried = (ms) => window.hanging && (ms < 5000 || hanging === "Watch");
window.setTimeout = (work, ms) => honestTimer(work, hurried(ms) ? ms / 100 : ms);
AbortSignal.timeout = (ms) => Object.assign(honestTimeout.call(AbortSignal, ms), { timed: true });
window.unanswered = {};
window.fetch = (url, options) => {
  if (!url.endsWith(`/${window.hanging}`)) return honestFetch(url, options);
  unanswered[hanging] = (unanswered[hanging] ?? 0) + 1;
  return new Promise((_, fail) => {
    const giveUp = () => fail(new TypeError("Failed to fetch"));
    options.signal?.timed ? giveUp() : options.signal?.addEventListener("abort", giveUp);
  });
};
"""


async def sign_in(browser, room, name="Guest", script=None):
    page = await browser.new_page()
    page.errors, page.hosts = [], set()
    page.on("pageerror", lambda error: page.errors.append(error))
    page.on("request", lambda request: page.hosts.add(request.url.split("/")[2]))
    if script:
        await page.add_init_script(script)
    await page.goto(room.web)
    await page.get_by_label("Your name").fill(name)
    await page.keyboard.press("Enter")
    await expect(page.locator(".purse")).to_contain_text("100,000 PLAY")
    return page


async def take_seat(page, table_id):
    await page.locator(f"a[href='#table/{table_id}']").click()
    await page.get_by_role("button", name="Sit in seat").first.click()
    await page.get_by_role("button", name="Sit down").click()
    await expect(page.get_by_role("button", name="Sit out")).to_be_visible()


async def sit(page, club, table_id):
    """Takes a seat at a paused table, which then deals exactly one hand."""
    await take_seat(page, table_id)
    await club.manage("ResumeTable", table_id)
    await expect(page.locator("[data-prompt]")).to_be_visible()
    await club.manage("PauseTable", table_id)


async def answer_by_keyboard(page):
    prompt = await page.locator(".controls").get_attribute("data-prompt")
    confirm = page.locator("[aria-keyshortcuts=D]")
    if await confirm.count():
        await page.keyboard.press("1")
        for key in "23":
            if await confirm.is_disabled():
                await page.keyboard.press(key)
        await page.keyboard.press("d")
    else:
        await page.keyboard.press("c")
    await expect(page.locator(f"[data-prompt='{prompt}']")).to_have_count(0)


async def play_until(page, ending):
    while True:
        await expect(page.locator("[data-prompt]").or_(ending).first).to_be_visible()
        if await ending.count():
            return
        await answer_by_keyboard(page)


def own_cards(page):
    return page.locator(".own .card").evaluate_all("cards => cards.map(card => card.dataset.card)")


@pytest.mark.parametrize("game", ["holdem", "seven-card-stud", "five-card-draw", "anaconda"])
async def test_a_guest_plays_to_a_verified_showdown_through_a_reload(
    browser, room, club, seat_bots, game
):
    table_id = await club.table(game, paused=True)
    await seat_bots(table_id, 2)
    page = await sign_in(browser, room)
    await sit(page, club, table_id)
    await answer_by_keyboard(page)
    await expect(page.locator("[data-prompt]")).to_be_visible()
    before = await own_cards(page)

    await page.reload()
    await expect(page.locator("[data-prompt]")).to_be_visible()
    assert await own_cards(page) == before
    assert all(before)
    await play_until(page, page.locator(".mark"))

    await expect(page.locator(".mark.verified")).to_contain_text("your cut")
    await expect(page.locator(".result .five").first.locator(".card")).to_have_count(5)
    await expect(page.locator(".log")).to_contain_text("wins")
    assert (page.errors, page.hosts) == ([], {room.web.split("/")[2]})


async def test_a_tampered_deal_fails_in_the_browser(browser, room, club, seat_bots):
    table_id = await club.table(paused=True)
    await seat_bots(table_id, 1)
    page = await sign_in(browser, room, script=TAMPER)
    await sit(page, club, table_id)
    await play_until(page, page.locator(".last-hand .mark"))
    await expect(page.locator(".last-hand .mark.failed")).to_contain_text(
        "not the card that the dealer"
    )


async def test_a_deal_without_the_players_cut_is_not_marked_verified(
    browser, room, club, seat_bots
):
    table_id = await club.table(paused=True)
    await seat_bots(table_id, 1)
    page = await sign_in(browser, room, script=UNCUT)
    await sit(page, club, table_id)
    await play_until(page, page.locator(".last-hand .mark"))
    await expect(page.locator(".mark.unchecked")).to_contain_text("your cut was not used")


async def test_calls_that_hang_are_repeated_and_blame_no_dealer(browser, room, club, seat_bots):
    page = await sign_in(browser, room, script=HANGING)
    await page.evaluate("hanging = 'ListTables'")
    await page.wait_for_function("() => unanswered.ListTables > 8")
    table_id = await club.table(paused=True)
    await seat_bots(table_id, 1)
    await page.evaluate("hanging = 'Watch'")
    await page.locator(f"a[href='#table/{table_id}']").click()
    await page.wait_for_function("() => unanswered.Watch > 1")
    await page.evaluate("hanging = null; location.hash = ''")
    await sit(page, club, table_id)
    await page.evaluate("hanging = 'ListDealerKeys'")
    await play_until(page, page.locator(".last-hand .mark"))
    await expect(page.locator(".mark.unchecked")).to_contain_text("could not be checked")


async def test_a_name_is_text_and_the_slider_raises(browser, room, club, seat_bots):
    name = "<img src=x onerror=window.hit=1>"
    table_id = await club.table(paused=True, name=name)
    await seat_bots(table_id, 1)
    page = await sign_in(browser, room, name)
    await sit(page, club, table_id)
    await page.get_by_role("button", name="Pot", exact=True).click()
    await page.keyboard.press("r")

    await expect(page.locator(".log")).to_contain_text(f"{name} raises to 30")
    await expect(page.locator(".own .name")).to_have_text(name)
    assert await page.evaluate("[window.hit, document.images.length]") == [None, 0]


async def test_a_choice_in_advance_shows_without_an_update_and_is_played(browser, room, club):
    table_id = await club.table(paused=True)
    opponent = await (await club.player()).sit(table_id, 1000)
    page = await sign_in(browser, room)
    await take_seat(page, table_id)
    await club.manage("ResumeTable", table_id)
    await opponent.wait_until(lambda: opponent.state.turns)
    if not opponent.prompt:
        await expect(page.locator("[data-prompt]")).to_be_visible()
        await answer_by_keyboard(page)
        await opponent.wait_until(lambda: opponent.prompt)

    await expect(page.locator(".deciding:not(.own)")).to_be_visible()
    sequence = (await club.snapshot(table_id)).sequence
    await page.get_by_label("Check or fold").click()
    await expect(page.locator(".choice input[checked]")).to_be_checked()
    assert (await club.snapshot(table_id)).sequence == sequence
    await opponent.raise_to(50)
    await expect(page.locator(".log")).to_contain_text("Guest folds")


async def test_a_guest_plays_a_tournament_to_its_end(browser, room, club):
    event = club.unique("event")
    structure = BlindStructure(starting_stack=150, levels=[BlindLevel(big_blind=100, hands=1)])
    config = TournamentConfig(
        game_id="holdem", max_players=4, table_seats=2, buy_in=10, structure=structure
    )
    await club.staff.tournaments.CreateTournament(
        CreateTournamentRequest(tournament_id=event, config=config)
    )
    bots = [await enter_tournament(player, event) for player in await club.players(3)]
    playing = asyncio.gather(*(bot.play() for bot in bots))
    page = await sign_in(browser, room)
    await page.locator(f"[data-key='event-{event}']").click()

    await play_until(page, page.get_by_text("You took place"))
    await playing
    await expect(page.locator(".standings li")).to_have_count(4)
    assert page.errors == []
