"""The browser's verifier, in Chromium, on honest hands of every game and on crooked ones."""

import asyncio
import base64
import json

import pytest
from google.protobuf.json_format import MessageToDict

from dealerd.client.bots import choose_action
from dealerd.poker.variants import GAMES
from tests.simulation.fakes import Services
from tests.support.paper_table import PaperHand, greedy

VERIFY = """async ([text, keys]) => {
    const { verifyHand } = await import("./verifier.js");
    const hands = JSON.parse(text);
    const verdict = (updates) => verifyHand(updates, "p1", keys).then(() => "ok", (e) => e.message);
    const misdealt = (updates) => {
        const own = updates.flatMap((each) => each.private ?? []).find((each) => each.secrets);
        own.secrets[0].cards.reverse();
        return own.secrets[0].cards.length > 1 ? verdict(updates) : "one card";
    };
    return [await Promise.all(hands.map(verdict)), await Promise.all(hands.map(misdealt))];
}"""
FOLLOW = """async ([statement, steps]) => {
    const { followDealing } = await import("./positions.js");
    try {
        return followDealing(statement, steps, 0) && "ok";
    } catch (error) {
        return error.message;
    }
}"""


@pytest.fixture
async def page(browser, room):
    page = await browser.new_page()
    await page.goto(room.web)
    return page


async def test_it_agrees_with_the_table_in_every_game(page):
    def play():
        return [
            PaperHand(game.id, game.seats, 0, strategy=strategy, stacks=10_000).seen["p1"]
            for game in GAMES.values()
            for strategy in (greedy, choose_action)
        ]

    hands = json.dumps([list(map(MessageToDict, each)) for each in await asyncio.to_thread(play)])
    keys = [base64.b64encode(key).decode() for key in Services(None)._dealer.public_keys.values()]
    honest, misdealt = await page.evaluate(VERIFY, [hands, keys])
    assert (set(honest), "reshuffled" in hands) == ({"ok"}, True)
    assert "ok" not in misdealt


def heads_up(dealing, deck_size, *steps):
    """Seat 1 is dealt positions 0 and 2, and seat 2 positions 1 and 3."""
    statement = {"seats": [{"seat": 1}, {"seat": 2}], "button": 2, "deckSize": deck_size}
    deals = [step("deal", seat, None, None) for seat in (1, 2)]
    return [statement | {"dealing": f"deal:dd {dealing}"}, [*deals, *steps]]


def step(kind, seat, *cards, **more):
    seen = [card and dict(zip(("name", "place"), card.split(), strict=True)) for card in cards]
    return {"kind": kind, "seat": seat, "cards": seen, **more}


async def test_it_catches_a_live_card_in_a_new_deck_and_a_trade_that_moved_too_much(page):
    def drawing(card):
        draws = step("discard", 1), step("discard", 2, None), step("deal", 2, None)
        shows = step("show", 1, "As 0/0", "Ks 0/2"), step("show", 2, "Qs 0/1", f"{card} 1/0")
        return heads_up("draw", 5, *draws, *shows)

    def trading(*shown):
        trade = step("give", 1, None, to=2), step("give", 2, None, to=1)
        return heads_up("trade", 52, *trade, step("show", 1, *shown))

    cases = drawing("2c"), drawing("As"), trading("As 0/0", "Qs 0/1"), trading("Js 0/3", "Qs 0/1")
    assert [await page.evaluate(FOLLOW, case) for case in cases] == [
        "ok",
        "As was reshuffled while it was still in play",
        "ok",
        "seat 1 had more of others' cards than it got",
    ]
