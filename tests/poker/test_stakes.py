"""Rake caps by players (C4), the cap on a hand (C5), and more straddles (F10, F11)."""

from random import Random

import pytest
from msgspec.structs import replace

from dealerd.poker import BadConfiguration, Rake, RuleRefusal, catalogue, set_up_hand
from dealerd.poker import events as ev
from dealerd.poker.positions import Lineup, Positions
from dealerd.poker.waits import PromptKind
from tests.poker.random_play import RandomHand, random_rotation, random_setup
from tests.poker.scripts import DEEP, FL, NL, PL, Scripted, rules_of

CAPS = ((2, 10), (4, 20))
EVERYONE = range(1, 7)
ANY_SIZE = dict.fromkeys(EVERYONE, DEEP)
ALL_STRADDLES = {"straddle": "on", "button_straddle": "on", "restraddles": 7}


@pytest.mark.parametrize(("players", "rake"), [(2, 10), (3, 20), (4, 20), (5, 30)])
def test_c4_e66_the_cap_follows_the_players_dealt_in_and_not_those_who_stay(players, rake):
    script = "raise 500, " + "fold, " * (players - 2) + "call"
    hand = Scripted(rules_of(rake=Rake(500, 30, caps=CAPS)), players, script).passively()
    assert hand.hand.rake == rake
    assert hand.hand.setup.rules.rake == Rake(500, rake)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"rake": Rake(0, caps=CAPS)}, "need a rake"),
        ({"rake": Rake(500, caps=((1, 5),))}, "2 to 10 players"),
        ({"rake": Rake(500, caps=((11, 5),))}, "2 to 10 players"),
        ({"rake": Rake(500, caps=((2, 0),))}, "above 0"),
        ({"rake": Rake(500, caps=((2, 5), (3, 4)))}, "higher for fewer"),
        ({"rake": Rake(500, 19, caps=CAPS)}, "at least 20"),
        ({"restraddles": 1}, "needs the option straddle"),
        ({"button_straddle": "on", "limit": FL}, "needs a no-limit"),
        ({"hand_cap": 22, "ante": 3}, "at least 23"),
        ({"hand_cap": 200, "tournament": True}, "needs a cash game"),
    ],
)
def test_what_cannot_be_played_is_refused_with_its_cause(settings, words):
    with pytest.raises(BadConfiguration, match=words):
        rules_of(**settings)


def straddles(hand):
    return [(e.seat, e.amount) for e in hand.of_kind(ev.Posted) if e.kind is ev.PostKind.STRADDLE]


def turns(hand):
    hand.passively(until=lambda: hand.of_kind(ev.RoundEnded))
    return [event.seat for event in hand.of_kind(ev.Acted)]


@pytest.mark.parametrize(("limit", "largest"), [(NL, DEEP), (PL, 70)])
def test_f10_e67_the_button_goes_before_other_straddles_and_acts_last(limit, largest):
    willing = {"straddlers": EVERYONE, "button_straddlers": EVERYONE, "restraddlers": ANY_SIZE}
    hand = Scripted(rules_of(limit=limit, **ALL_STRADDLES), 6, **willing)
    assert (straddles(hand), hand.range) == ([(6, 20)], (40, largest))
    assert turns(hand) == [1, 2, 3, 4, 5, 6]
    assert (hand.prompt.seat, hand.range[0]) == (1, 10)


@pytest.mark.parametrize(("limit", "largest"), [(NL, DEEP), (PL, 155)])
def test_f11_e68_a_restraddle(limit, largest):
    rules = rules_of(limit=limit, **ALL_STRADDLES)
    hand = Scripted(rules, 6, straddlers=[3], restraddlers={4: 40, 5: 79, 6: DEEP})
    assert (straddles(hand), hand.range) == ([(3, 20), (4, 40)], (80, largest))
    assert turns(hand) == [5, 6, 1, 2, 3, 4]
    assert hand.range[0] == 10


@pytest.mark.parametrize(
    ("options", "stacks", "amounts"),
    [
        ({}, 6, [20, 40, 80, 160]),
        ({}, 3, [20]),
        ({}, 2, []),
        ({"restraddles": 1}, 6, [20, 40]),
        ({"restraddles": 0}, 6, [20]),
        ({}, [DEEP, DEEP, 19, DEEP, DEEP, DEEP], []),
        ({}, [DEEP, DEEP, 20, 40, 79, DEEP], [20, 40]),
        ({"ante": 1}, [DEEP, DEEP, 21, 40, DEEP, DEEP], [20]),
        ({"hand_cap": 80}, 6, [20, 40, 80]),
        ({"hand_cap": 80, "ante": 1}, 6, [20, 40]),
    ],
)
def test_f11_restraddles_end_at_the_blinds_the_limit_or_a_short_stack(options, stacks, amounts):
    rules = rules_of(**ALL_STRADDLES | options)
    hand = Scripted(rules, stacks, straddlers=EVERYONE, restraddlers=ANY_SIZE)
    assert straddles(hand) == list(enumerate(amounts, 3))


def test_f9_the_wish_to_straddle_never_buys_another_kind():
    rules = rules_of(**ALL_STRADDLES)
    assert straddles(Scripted(rules, 6, straddlers=EVERYONE)) == [(3, 20)]
    assert straddles(Scripted(rules, 6, straddlers=[4, 5, 6], restraddlers=ANY_SIZE)) == []
    assert straddles(Scripted(rules_of(button_straddle="on"), 6, straddlers=EVERYONE)) == []


def test_f10_a_dead_or_short_button_leaves_the_straddle_to_f9():
    rules, willing = rules_of(**ALL_STRADDLES), {"straddlers": [3], "button_straddlers": EVERYONE}
    dead = Lineup(Positions(6, 1, 2), (1, 2, 3, 4, 5), {})
    assert straddles(Scripted(rules, 6, lineup=dead, **willing)) == [(3, 20)]
    assert straddles(Scripted(rules, [DEEP] * 5 + [19], **willing)) == [(3, 20)]
    assert straddles(Scripted(rules, 2, **willing)) == []


def test_f11_a_restraddle_covers_a_live_post_and_not_a_dead_one():
    lineup = Lineup(Positions(5, 1, 2), (1, 2, 3, 4, 5), {}, live_posts=(4,), dead_posts=(4,))
    setup = set_up_hand(
        rules_of(**ALL_STRADDLES), lineup, ANY_SIZE, straddlers=[3], restraddlers={4: 40}
    )
    owed = [(post.kind, post.amount) for post in setup.posts if post.seat == 4]
    assert owed == [(ev.PostKind.STRADDLE, 40), (ev.PostKind.DEAD_POST, 5)]


def test_c5_e69_whoever_reaches_the_cap_is_all_in_and_keeps_the_rest():
    rules = rules_of(hand_cap=200, ante=1, run_it_twice="on")
    cards = {"cards": ["As Ad", "Ks Kd", "Qs Qd"], "board": "2c 7h 9c 3h 4c"}
    hand = Scripted(rules, [120, 500, 1000], "raise 50, call, call, bet 69, call", **cards)
    assert hand.range == (138, 149)
    with pytest.raises(RuleRefusal):
        hand.play("raise 150")
    hand.play("raise 149")
    assert (hand.prompt.call, hand.range) == (80, None)
    hand.play("call")
    assert hand.pots == [360, 160]
    assert [event.stack for event in hand.of_kind(ev.Acted)[-2:]] == [800, 300]
    assert (len(hand.of_kind(ev.HandShown)), hand.prompt.kind) == (3, PromptKind.RUN_IT_TWICE)
    assert hand.play("decline").stacks == [360, 460, 800]


def test_c5_e70_at_fixed_limit_the_last_bet_is_short():
    rules = rules_of(limit=FL, hand_cap=55)
    hand = Scripted(rules, 2, "raise 20, call, bet 10, call, bet 20")
    assert hand.range == (25, 25)
    hand.play("raise 25, call")
    assert hand.hand.over
    assert sum(event.amount for event in hand.of_kind(ev.PotAwarded)) == 110


def test_c5_the_antes_of_a_redeal_count():
    rules = rules_of("jacks-or-better", stakes={"small_bet": 2, "ante": 4}, hand_cap=10)
    hand = Scripted(rules, 2).passively()
    assert [event.amount for event in hand.of_kind(ev.Posted)] == [4, 4, 4, 4, 2, 2]
    assert sum(hand.stacks) == 2 * DEEP


def test_c5_a_void_gives_whole_stacks_back():
    hand = Scripted(rules_of(hand_cap=50), [100, 30, 70], "raise 50")
    hand.hand.void()
    assert [hand.hand.players[seat].chips for seat in (1, 2, 3)] == hand.stacks == [100, 30, 70]


@pytest.mark.parametrize("game", catalogue(), ids=lambda game: game.id)
def test_c5_a_capped_hand_plays_as_one_of_stacks_that_short(game):
    for seed in range(4):
        rng = Random(f"{game.id} {seed}")
        rules = random_rotation(rng, game.id, None, 4, stakes_options=False).rules_for(4 * seed)
        capped = random_setup(rng, replace(rules, hand_cap=45), 4)
        kept = {seat: max(0, stack - 45) for seat, stack in capped.stacks}
        stacks = tuple((seat, stack - kept[seat]) for seat, stack in capped.stacks)
        short = replace(capped, rules=replace(capped.rules, hand_cap=0), stacks=stacks)

        def with_kept(event, kept=kept):
            if isinstance(event, ev.HandEnded):
                return replace(event, stacks=tuple((s, n + kept[s]) for s, n in event.stacks))
            has_stack = hasattr(event, "stack")
            return replace(event, stack=event.stack + kept[event.seat]) if has_stack else event

        expected = map(with_kept, RandomHand(Random(seed), short).finish().events)
        assert RandomHand(Random(seed), capped).finish().events == list(expected)
