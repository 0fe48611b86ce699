"""The JavaScript rules engine, held to the Python one."""

import json
import random
from types import SimpleNamespace

import pytest
from msgspec.structs import fields

from dealerd.api.v1.events_pb2 import HandStarted
from dealerd.client.own_hand import describe_own_hand, wild_ranks_of
from dealerd.poker import Limit, Rake, Stakes, catalogue
from dealerd.poker.cards import FULL_DECK, RANKS, UNKNOWN, card_name
from dealerd.poker.ranking import Ranking, has_jacks_or_better, strength, upcards_strength
from dealerd.poker.ranking.rankings import KINDS
from dealerd.poker.variants import GAMES
from dealerd_services.evaluator.questions import layout_of
from dealerd_services.table.play.config import Config, Timing, rotation_of
from tests.js.scripted_hands import ScriptedHand, camel_case, plain, random_table, terms_of

TABLES = [(game.id, limit) for game in catalogue() for limit in game.limits or [None]]


def sizes(quick, long):
    return pytest.mark.parametrize("count", [quick, pytest.param(long, marks=pytest.mark.long)])


@sizes(4, 250)
def test_hands_give_the_same_prompts_events_and_refusals(node, count):
    happened = set()
    for game, limit in TABLES:
        for seed in range(count):
            hand = ScriptedHand(random.Random(f"{game} {limit} {seed}"), game, limit).play()
            results = json.loads(node("play", hand.script))
            for call, result, expected in zip(hand.calls, results, hand.results, strict=True):
                assert result == expected, (game, limit, seed, call)
                if isinstance(result, list) and call[0] not in ("players", "boards"):
                    happened.update(map(kind_of_event, result))

    posts = {"ante", "big_blind_ante", "straddle", "live_post", "dead_post", "bring_in"}
    reshuffles = {"Reshuffled draw", "Reshuffled stud", "Reshuffled redeal"}
    others = {
        "second run",
        "CardsSwapped",
        "CardsPassed",
        "CardsExposed",
        "RakeTaken",
        "HandMucked",
    }
    assert posts | reshuffles | others <= happened


def kind_of_event(event):
    if event.get("run"):
        return "second run"
    if "cause" in event:
        return f"Reshuffled {event['cause']}"
    return event.get("move") or event.get("kind") or event["type"]


@pytest.mark.parametrize(
    "change",
    [
        {"dealtIn": [1]},
        {"dealtIn": [2, 1]},
        {"dealtIn": [1, 2, 3]},
        {"deadPosts": [3]},
        {"positions": {"button": 1, "smallBlind": 1, "bigBlind": 3}},
    ],
)
def test_a_lineup_that_cannot_play_is_refused(node, change):
    config, started = holdem_terms()
    lineup = {"positions": {"button": 1, "smallBlind": 1, "bigBlind": 2}, "dealtIn": [1, 2]}
    script = {"config": config, "started": started, "stacks": [(1, "9"), (2, "9")], "calls": []}
    assert json.loads(node("play", script | {"lineup": lineup})) == []
    assert json.loads(node("play", script | {"lineup": lineup | change})) == "RuleRefusal"


@sizes(3, 60)
def test_a_table_gives_the_same_rules(node, count):
    rng = random.Random(1)
    for game, limit in TABLES:
        mixes = 5 if game in ("horse", "eight-game") else 1
        for _ in range(count * mixes):
            config = random_table(rng, game, limit, rng.choice([2, 10, 75]))
            games = rotation_of(config).games
            found = json.loads(node("rules", [terms_of(config, rules) for rules in games]))
            for rules, theirs in zip(games, found, strict=True):
                expected = plain(rules) | {
                    "options": dict(rules.options),
                    "rake": plain(rules.rake.for_players(2) if rules.rake.basis_points else Rake()),
                }
                del expected["rake"]["caps"]
                theirs["showdown"] = {"high": None, "low": None} | theirs["showdown"]
                theirs["phases"] = list(map(with_defaults, theirs["phases"], rules.phases))
                assert theirs == expected, config


def with_defaults(theirs, phase):
    defaults = {camel_case(field.name): field.default for field in fields(phase)}
    kind = theirs.pop("kind")
    return defaults | theirs | {"type": kind.title()}


def holdem_terms():
    options = (("straddle", "on"),)
    stakes = Stakes(big_blind=10)
    config = Config(
        "t", "holdem", Limit.NO_LIMIT, stakes, options, 6, Timing(), "PLAY", rake=Rake(5)
    )
    return terms_of(config, rotation_of(config).games[0])


@pytest.mark.parametrize(
    "change",
    [
        {"gameId": "omaha"},
        {"gameId": "new-game"},
        {"limit": "LIMIT_POT_LIMIT"},
        {"stakes": {"smallBlind": "5", "bigBlind": "11"}},
        {"stakes": {"smallBlind": "5", "bigBlind": "10", "ante": "1"}},
        {"stakes": {"smallBlind": "5", "bigBlind": "ten"}},
        {"options": {}},
        {"options": {"straddle": "on", "new_option": "on"}},
        {"rake": {}},
        {"rake": {"basisPoints": 6}},
        {"rake": {"basisPoints": 5, "cap": "1"}},
        {"rake": {"basisPoints": 5, "noFlopNoDrop": False}},
    ],
)
def test_a_hand_on_other_terms_than_the_tables_is_wrong(node, change):
    config, started = holdem_terms()
    assert json.loads(node("rules", [(config, started | change)])) == ["WrongTerms"]


@pytest.mark.parametrize(
    "change",
    [
        {"gameId": "new-game"},
        {"gameId": "constructor"},
        {"gameId": "razz"},
        {"limit": "LIMIT_SPREAD_LIMIT"},
        {"limit": "LIMIT_FIXED_LIMIT"},
        {"stakes": {"bigBlind": "10", "thirdBlind": "20"}},
        {"options": {"new_option": "on"}},
        {"options": {"straddle": "button"}},
        {"options": {"ante": "some"}},
    ],
)
def test_a_table_of_a_newer_room_is_unknown_and_not_wrong(node, change):
    config, started = holdem_terms()
    assert json.loads(node("rules", [(config | change, started | change)])) == ["UnknownRules"]


def random_cards(rng, deck, count, wild=""):
    """Few ranks or few suits make the rare hands common."""
    first = rng.randrange(13)
    near = (RANKS * 2)[first:][: rng.choice([3, 6, 13])] + wild
    suits = rng.choice(["c", "cd", "cdhs", "cdhs"])
    likely = [card for card in deck if card_name(card)[0] in near and card_name(card)[1] in suits]
    cards = rng.sample(likely, min(count, len(likely)))
    cards += rng.sample([card for card in deck if card not in cards], count - len(cards))
    return rng.sample(cards, count)


def places(strengths):
    """Each strength's place in their order, with None for no hand."""
    order = {value: place for place, value in enumerate(sorted(set(filter(None, strengths))))}
    return [order.get(value) for value in strengths]


@sizes(120, 10_000)
@pytest.mark.parametrize("kind", KINDS)
def test_hands_rank_in_the_same_order(node, kind, count):
    rng = random.Random(kind)
    rankings = [Ranking(kind), Ranking(kind, "7"), Ranking(kind, "26TK")]
    if kind != "badugi":
        rankings += [Ranking(kind, omaha=True), Ranking(kind, "7", omaha=True)]
    for ranking in rankings:
        shapes = [(4, 5), (6, 5), (4, 3)] if ranking.omaha else [(4, 0), (5, 0), (5, 0), (2, 5)]
        hands = []
        for _ in range(count // 4 if ranking.omaha else count):
            hole, board = rng.choice(shapes)
            cards = random_cards(rng, ranking.deck, hole + board, ranking.wild)
            hands.append((cards[:hole], cards[hole:]))
        expected = [strength(ranking, *hand) for hand in hands]
        assert places(node("rank", plain(ranking), hands)) == places(expected), ranking


@sizes(400, 20_000)
def test_upcards_and_openers_are_read_alike(node, count):
    rng = random.Random(2)
    hands = [random_cards(rng, FULL_DECK, rng.randint(0, 5)) for _ in range(count)]
    for low in (False, True):
        expected = [upcards_strength(cards, low) for cards in hands]
        assert places(node("upcards", hands, low)) == places(expected)
    hands = [rng.sample(FULL_DECK, 5) for _ in range(count)]
    assert node("jacks", hands) == list(map(has_jacks_or_better, hands))


def test_cards_have_the_same_numbers(node):
    cards = [[card, card_name(card)] for card in (*FULL_DECK, UNKNOWN)]
    assert node("cards", [name for _, name in cards] + ["1s"]) == [*cards, "RuleRefusal"]


def so_far_in_both(node, game, options, deals):
    hand = HandStarted(game_id=game, options=options)
    wild = wild_ranks_of(SimpleNamespace(hand=hand))
    words = [describe_own_hand(SimpleNamespace(hand=hand, boards=b), hole) for hole, b in deals]
    assert node("soFar", {"gameId": game, "options": options}, deals) == [
        {"high": [*wild.high], "low": [*wild.low]},
        [[each._asdict() for each in found] for found in words],
    ]
    return words


@sizes(20, 600)
def test_a_hand_so_far_has_the_same_words(node, count):
    for game in GAMES.values():
        switches = [{each.name: "on"} for each in game.options if each.values == ("off", "on")]
        for options in [{}, *switches]:
            rng, layout, deals = random.Random(game.id), layout_of(game.id, options, 2), []
            for _ in range(count):
                # A narrow deck makes the rare hands.
                deck = rng.choice(
                    [layout.rules.deck, layout.rules.deck[-20:], layout.rules.deck[::2]]
                )
                cards = [card_name(card) for card in rng.sample(deck, 17)]
                size = rng.choice([0, 3, 4, 5]) if layout.board else 0
                fewest = layout.kept if layout.board else 1
                boards = [cards[7 : 7 + size], cards[12 : 12 + size]][: rng.randint(1, 2)]
                deals.append([cards[: rng.randint(fewest, layout.dealt)], boards if size else []])
            assert all(so_far_in_both(node, game.id, options, deals))


def test_impossible_cards_and_unknown_games_have_no_words(node):
    many = [card_name(card) for card in FULL_DECK[16:]]
    deals = [
        [["As", "As"], []],
        [["As", "Zz"], []],
        [["As", ""], []],
        [["As", "2s"], []],
        [many, []],
    ]
    deals += [[["As", "Ks"], [["As", "Qd", "Jd"]]], [["As", "Ks"], [many[:30]]]]
    assert not any(so_far_in_both(node, "short-deck", {}, deals))
    assert not any(so_far_in_both(node, "of-a-later-release", {}, [[["As", "Ks"], []]]))
