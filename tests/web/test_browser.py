"""The browser table, in headless Chromium against a real room."""

import asyncio
import json

import pytest
from playwright.async_api import expect

from dealerd.api.v1.hands_pb2 import ListReceiptsRequest
from dealerd.api.v1.tournament_service_pb2 import CreateTournamentRequest
from dealerd.api.v1.tournaments_pb2 import BlindLevel, BlindStructure, TournamentConfig
from dealerd.client.bots import enter_tournament
from dealerd.formats.pledge_messages import receipt_from_proto
from tests.support.club import passive_action

pytestmark = pytest.mark.asyncio(loop_scope="module")
expect.set_options(timeout=30_000)

PHONE = {"width": 390, "height": 780}

# Changes the first board card on its way into the page, as a room that lied about it would.
TAMPER = """
const swap = (_, before, rank) => before + (rank === "7" ? "8" : "7");
window.WebSocket = class extends WebSocket {
  set onmessage(take) {
    super.onmessage = ({ data }) =>
      take({ data: window.honest ? data : data.replace(/("boardDealt".*?"name":")(.)/, swap) });
  }
};
"""

# A room that drops the player's seal.
UNCUT = """
const [honestFetch, honestSend] = [fetch, WebSocket.prototype.send];
const unsealed = (text) => text?.replace(/(ealedCut":")[^"]*/, "$1");
window.fetch = (url, { body, ...rest } = {}) => honestFetch(url, { body: unsealed(body), ...rest });
WebSocket.prototype.send = function (text) { honestSend.call(this, unsealed(text)); };
"""
# A room that starts to write amounts in another way, once `window.garbled` is set.
GARBLE = """
const honestParse = JSON.parse;
JSON.parse = (text) => honestParse(window.garbled ? text.replace(/("stack": ?")/, "$10") : text);
"""
# The browser knows the room by another key. The other tabs share `localStorage`, so it is spared.
OTHER_KEY = """
let keys = JSON.stringify(["ab".repeat(32)]);
const getItem = (name) => (name.startsWith("dealerd/") ? keys : null);
const storage = { getItem, setItem(_, text) { keys = text; } };
Object.defineProperty(window, "localStorage", { value: storage });
"""
# Calls of the method that `window.hanging` names get no answer. Their time runs out quickly,
# and so does that of the notice about them, which lies over the page.
HANGING = """
const [honestFetch, honestTimer, honestTimeout] = [fetch, setTimeout, AbortSignal.timeout];
const hurried = (ms) => window.hanging && (ms < 10000 || hanging === "Watch");
window.setTimeout = (work, ms) => {
  if (ms === 3000) window.endLobbyPause = work;
  return honestTimer(work, hurried(ms) ? ms / 100 : ms);
};
AbortSignal.timeout = (ms) => Object.assign(honestTimeout.call(AbortSignal, ms), { timed: true });
window.unanswered = {};
const honestSend = WebSocket.prototype.send;
WebSocket.prototype.send = function (text) {
  if (window.hanging !== "Watch" || !text.includes('"watch"')) return honestSend.call(this, text);
  unanswered.Watch = (unanswered.Watch ?? 0) + 1;
};
window.fetch = (url, options) => {
  if (!url.endsWith(`/${window.hanging}`)) return honestFetch(url, options);
  unanswered[hanging] = (unanswered[hanging] ?? 0) + 1;
  return new Promise((_, fail) => {
    const giveUp = () => fail(new TypeError("Failed to fetch"));
    options.signal?.timed ? giveUp() : options.signal?.addEventListener("abort", giveUp);
  });
};
"""
CUTS_ANSWERED = """
const honestSend = WebSocket.prototype.send;
WebSocket.prototype.send = function (text) {
  const [{ tag, cut }] = JSON.parse(text).commands;
  this.addEventListener("message", ({ data }) => {
    window.isCutAnswered ||= cut && JSON.parse(data).answers?.some((each) => each.tag === tag);
  });
  honestSend.call(this, text);
};
"""
# Keeps the page's sockets. While `window.cutting`, an action is lost and its socket with it.
SOCKETS = """
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(...parameters) {
    super(...parameters);
    sockets.push(this);
  }
  send(text) {
    if (!(window.cutting && text.includes('"act"'))) return super.send(text);
    window.cutting = false;
    this.close();
  }
};
"""
# Sits at each table with one client, and checks or calls.
PLAY_TABLES = """async (tableIds) => {
  const { Table } = await import("./dealerd/index.js");
  const client = (await import("./session.js")).currentClient();
  window.verdicts = [];
  for (const tableId of tableIds) {
    const table = new Table(client, { tableId });
    await table.sit(1000);
    await new Promise((onSnapshot) => table.watch({
      onSnapshot,
      onPrompt: (prompt) => table.act(prompt.canCheck ? { check: true } : { call: true }),
      onHand: async (hand) => verdicts.push([tableId, (await hand.verdict).status]),
    }));
  }
}"""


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
    await deal_one(page, club, table_id)


async def deal_one(page, club, table_id):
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

    await expect(page.locator(".mark.verified")).to_have_text("✓ Verified, with your cut")
    await expect(page.locator(".result .five").first.locator(".card")).to_have_count(5)
    await expect(page.locator(".log")).to_contain_text("wins")
    assert (page.errors, page.hosts) == ([], {room.web.split("/")[2]})


async def test_a_guest_mucks_in_turn(browser, room, club):
    table_id = await club.table(paused=True, options={"showdown": "in-turn"})
    other = await (await club.players(1))[0].sit(table_id, 1000)
    other.on_prompt(lambda prompt: other.act(passive_action(prompt), prompt))
    page = await sign_in(browser, room)
    await sit(page, club, table_id)
    await play_until(page, page.get_by_role("button", name="Muck"))
    await page.keyboard.press("m")
    await expect(page.locator(".mark.verified")).to_be_visible()
    await expect(page.locator(".log")).to_contain_text("mucks")
    assert page.errors == []


async def play_a_hand(browser, room, club, seat_bots, script=None):
    table_id = await club.table(paused=True)
    await seat_bots(table_id, 1)
    page = await sign_in(browser, room, script=script)
    await sit(page, club, table_id)
    await play_until(page, page.locator(".last-hand .mark"))
    return page, table_id


async def test_a_tampered_deal_is_caught(browser, room, club, seat_bots):
    page, _ = await play_a_hand(browser, room, club, seat_bots, TAMPER)
    mark = page.locator(".last-hand .mark.caught")
    await expect(mark).to_contain_text("Caught: ")
    await expect(mark).to_contain_text("not the card that the dealer")
    await expect(page.locator(".log .mark.caught")).to_contain_text("Hand 1")


async def play_another(page, club, table_id, number):
    """Gives its mark."""
    await deal_one(page, club, table_id)
    mark = page.locator(".last-hand", has_text=f"Hand {number}").locator(".mark")
    await play_until(page, mark)
    return mark


async def test_a_caught_hand_stays_in_sight_on_a_phone(browser, room, club, seat_bots):
    page, table_id = await play_a_hand(browser, room, club, seat_bots, TAMPER)
    await page.set_viewport_size(PHONE)
    banner = page.get_by_role("alert").filter(has_text="Caught")
    await expect(banner).to_contain_text("Caught in hand 1: ")
    await expect(banner).to_contain_text("not the card that the dealer")
    for part in (banner, page.locator(".controls"), page.get_by_role("button", name="Leave")):
        await expect(part).to_be_in_viewport(ratio=0.99)

    await play_another(page, club, table_id, 2)
    await page.evaluate("honest = true")
    await expect(await play_another(page, club, table_id, 3)).to_contain_text("Verified")
    await expect(page.get_by_text("✓ Verified").first).to_be_in_viewport(ratio=0.99)
    await page.evaluate("scrollTo(0, document.body.scrollHeight)")
    await expect(banner).to_be_in_viewport(ratio=0.99)
    await expect(banner).to_contain_text("Caught in hand 1 (and 1 since): ")

    await banner.get_by_role("button", name="Dismiss").click()
    await expect(banner).to_have_count(0)
    await page.evaluate("honest = false")
    await play_another(page, club, table_id, 4)
    await expect(banner).to_contain_text("Caught in hand 4: ")
    assert page.errors == []


async def test_the_reason_in_the_banner_is_text(browser, room):
    reason = "<img src=x onerror=window.hit=1>"
    page = await sign_in(browser, room)
    show = """async (reason) => {
      const banner = new (await import("./table/verdict.js")).CaughtBanner();
      document.body.prepend(banner.element);
      banner.add("7", reason);
    }"""
    await page.evaluate(show, reason)
    await expect(page.get_by_role("alert")).to_contain_text(f"hand 7: {reason}")
    await expect(page.get_by_role("alert").locator("img")).to_have_count(0)


async def test_a_deal_without_the_players_cut_is_not_fully_checked(browser, room, club, seat_bots):
    page, _ = await play_a_hand(browser, room, club, seat_bots, UNCUT)
    await expect(page.locator(".last-hand .mark.unchecked")).to_have_text(
        "Could not be fully checked: the hand had no cut of yours."
    )


async def test_a_new_key_can_be_trusted_and_a_receipt_saved(browser, room, club, seat_bots):
    page, table_id = await play_a_hand(browser, room, club, seat_bots, OTHER_KEY)
    await expect(page.locator(".last-hand .mark.unchecked")).to_contain_text("did not sign its new")
    await page.get_by_role("button", name="Trust the new key").click()
    await deal_one(page, club, table_id)
    await play_until(page, page.locator(".mark.verified"))

    listed = await club.staff.hands.ListReceipts(ListReceiptsRequest(table_id=table_id))
    head = receipt_from_proto(listed.receipts[0])
    await expect(page.locator(".receipt code")).to_have_text(head.hash.hex()[:12])
    async with page.expect_download() as saving:
        await page.get_by_role("button", name="Save latest receipt").click()
    [saved] = json.loads((await (await saving.value).path()).read_text())["receipts"]
    assert (saved["hand_number"], saved["signature"]) == (2, head.signature.hex())


async def test_an_earlier_receipt_is_not_offered_under_a_new_key(browser, room, club, seat_bots):
    page, table_id = await play_a_hand(browser, room, club, seat_bots, OTHER_KEY + "keys = null;")
    save = page.get_by_role("button", name="Save latest receipt")
    await expect(save).to_be_visible()
    await page.evaluate("localStorage.setItem('', JSON.stringify(['ab'.repeat(32)]))")
    await expect(await play_another(page, club, table_id, 2)).to_contain_text("did not sign its")
    assert await save.count() == 0


async def test_an_idle_second_tab_costs_one_verified_hand(browser, room, club, seat_bots):
    page, table_id = await play_a_hand(browser, room, club, seat_bots)
    idle = await browser.new_page()
    session = await page.evaluate("({ ...sessionStorage })")
    await idle.goto(page.url)
    await idle.evaluate("(session) => { Object.assign(sessionStorage, session) }", session)
    await idle.add_init_script(CUTS_ANSWERED)
    await idle.reload()
    await idle.wait_for_function("() => window.isCutAnswered")

    await expect(await play_another(page, club, table_id, 2)).to_contain_text("no cut of yours")
    for number in (3, 4, 5):
        mark = await play_another(page, club, table_id, number)
        await expect(mark).to_have_text("✓ Verified, with your cut")


async def test_a_hand_that_is_cut_short_keeps_its_mark_in_sight(browser, room, club, seat_bots):
    table_id = await club.table(paused=True)
    await seat_bots(table_id, 1)
    page = await sign_in(browser, room, script=GARBLE)
    await sit(page, club, table_id)
    await page.evaluate("garbled = true")
    await page.keyboard.press("c")
    await expect(page.locator(".last-hand .mark.unchecked")).to_contain_text("sent a malformed")
    await expect(page.get_by_text("Disconnected")).to_be_visible()
    assert page.errors == []


async def test_calls_that_hang_are_repeated_and_blame_no_dealer(browser, room, club, seat_bots):
    page = await sign_in(browser, room, script=HANGING)
    await page.evaluate("hanging = 'ListTables'; endLobbyPause()")
    await page.wait_for_function("() => unanswered.ListTables > 8")
    table_id = await club.table(paused=True)
    await seat_bots(table_id, 1)
    await page.evaluate("hanging = 'Watch'")
    await page.locator(f"a[href='#table/{table_id}']").click()
    await page.wait_for_function("() => unanswered.Watch > 1")
    await page.evaluate("hanging = null; location.hash = ''")
    await sit(page, club, table_id)
    await play_until(page, page.locator(".last-hand .mark"))
    await expect(page.locator(".mark.verified")).to_be_visible()


async def test_play_goes_on_after_the_socket_is_cut(browser, room, club, seat_bots):
    table_id = await club.table(paused=True)
    await seat_bots(table_id, 1)
    page = await sign_in(browser, room, script=SOCKETS)
    await sit(page, club, table_id)
    await page.evaluate("cutting = true")
    await play_until(page, page.locator(".last-hand .mark"))
    await expect(page.locator(".mark.verified")).to_have_text("✓ Verified, with your cut")
    assert await page.evaluate("sockets.map((socket) => socket.readyState)") == [3, 1]
    assert page.errors == []


async def test_two_tables_share_one_socket_and_both_resume(browser, room, club, seat_bots):
    table_ids = [await club.table(max_buy_in=0) for _ in range(2)]
    page = await sign_in(browser, room, script=SOCKETS)
    calls = set()
    page.on("request", lambda request: calls.add(request.url.rpartition("/")[2]))
    await page.evaluate(PLAY_TABLES, table_ids)

    async def play_hands(count):
        ready = "(ids) => ids.every((id) => verdicts.filter(([at]) => at === id).length >= %d)"
        await page.wait_for_function(ready % count, arg=table_ids, polling=100)
        return await page.evaluate("verdicts.splice(0).map(([, status]) => status)")

    try:
        for table_id in table_ids:
            await seat_bots(table_id, 1)
        statuses = await play_hands(1)
        assert await page.evaluate("sockets.length") == 1
        await page.evaluate("cutting = true")
        await page.wait_for_function("() => sockets.length > 1 && verdicts.splice(0)")
        statuses += await play_hands(2)
    finally:
        for table_id in table_ids:
            await club.manage("PauseTable", table_id)
    assert set(statuses) == {"verified"}
    assert await page.evaluate("sockets.map((socket) => socket.readyState)") == [3, 1]
    assert (page.errors, calls & {"Sit", "Watch", "Act", "Cut"}) == ([], {"Sit"})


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
    config.timing.cut_seconds = 20  # On a busy machine, a page needs longer than the default.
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
    await expect(page.locator(".last-hand .mark.verified")).to_be_visible()
    assert await page.locator(".log .mark").all_text_contents() == []
    assert page.errors == []
