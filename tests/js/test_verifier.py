"""The JavaScript verifier, on honest hands of every game and on crooked ones."""

from google.protobuf.json_format import MessageToDict

from dealerd.client.bots import choose_action
from dealerd.poker.variants import GAMES
from tests.support.paper_table import PaperHand, greedy


def play(game, seats, strategy):
    hand = PaperHand(game, seats, 0, strategy=strategy, stacks=10_000)
    return [MessageToDict(update) for update in hand.seen["p1"]]


def events_of(updates, kind):
    return [event for update in updates for event in update.get("events", ()) if kind in event]


def misdeal(updates):
    """Tells the player their first cards in the wrong order."""
    parts = (part for update in updates for part in update.get("private", ()))
    cards = next(part for part in parts if "secrets" in part)["secrets"][0]["cards"]
    cards.reverse()
    return len(cards)


def test_it_agrees_with_the_table_in_every_game(node):
    reshuffles = 0
    for game in GAMES.values():
        for strategy in (greedy, choose_action):
            updates = play(game.id, game.seats, strategy)
            reshuffles += len(events_of(updates, "reshuffled"))
            assert node("verify", updates) == "ok", game.id
            if misdeal(updates) > 1:
                assert node("verify", updates) != "ok", game.id
    assert reshuffles


def test_it_refuses_a_game_that_is_dealt_in_another_way(node):
    updates = play("holdem", 2, greedy)
    statement = events_of(updates, "handStarted")[0]["handStarted"]["statement"]
    statement["dealing"] = "deal:dd board:1 board:3 board:1"
    assert node("verify", updates) == "that is not how holdem is dealt"
    statement["seats"][0]["sealedCut"] = "AA=="
    assert node("verify", updates) == "the dealer signed a statement that no hand could have"


def heads_up(dealing, deck_size, *steps):
    """Seat 1 is dealt positions 0 and 2, and seat 2 positions 1 and 3."""
    statement = {"seats": [{"seat": 1}, {"seat": 2}], "button": 2, "deckSize": deck_size}
    deals = [step("deal", seat, None, None) for seat in (1, 2)]
    return [statement | {"dealing": f"deal:dd {dealing}"}, [*deals, *steps]]


def step(kind, seat, *cards, **more):
    seen = [card and dict(zip(("name", "place"), card.split(), strict=True)) for card in cards]
    return {"kind": kind, "seat": seat, "cards": seen, **more}


def test_it_catches_a_live_card_in_a_new_deck_and_a_trade_that_moved_too_much(node):
    def drawing(card):
        draws = step("discard", 1), step("discard", 2, None), step("deal", 2, None)
        shows = step("show", 1, "As 0/0", "Ks 0/2"), step("show", 2, "Qs 0/1", f"{card} 1/0")
        return heads_up("draw", 5, *draws, *shows)

    def trading(*shown):
        trade = step("give", 1, None, to=2), step("give", 2, None, to=1)
        return heads_up("trade", 52, *trade, step("show", 1, *shown))

    cases = drawing("2c"), drawing("As"), trading("As 0/0", "Qs 0/1"), trading("Js 0/3", "Qs 0/1")
    assert [node("follow", *case) for case in cases] == [
        "ok",
        "As was reshuffled while it was still in play",
        "ok",
        "seat 1 had more of others' cards than it got",
    ]
