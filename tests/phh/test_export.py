"""Exported hands replay here in every game, and in PokerKit in those that PHH has a code for."""

import warnings
from collections import Counter
from datetime import time

import pokerkit
import pytest

from dealerd.api.v1.prompts_pb2 import Action
from dealerd.formats.phh import read_sections, replay_hand, write_hand
from dealerd.formats.phh.variants import CODES
from dealerd.poker import Rake
from dealerd.poker.variants import GAMES
from tests.support.club import told
from tests.support.paper_table import PaperHand, cards_named
from tests.support.pokerkit import cache_rankings


def fields_of(text):
    [section] = read_sections(text.encode())
    return section.fields()


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_every_view_of_a_hand_replays_and_holds_only_what_was_seen(game):
    for seed in range(10):
        hand = PaperHand(
            game.id, 2 + seed % (game.seats - 1), seed, rake=Rake(500 * (seed % 2), 25)
        )
        for viewer in (None, "", "p1", "p2"):
            text = write_hand(hand.seen[viewer], decimals=seed % 3)
            fields = fields_of(text)
            assert not replay_hand(fields).differs, text
            cards = "".join(
                action.split()[-1]
                for action in fields["actions"]
                if action.split()[1] in ("dh", "sd")
            )
            named = {cards[i : i + 2] for i in range(0, len(cards), 2)} - {"??", "sd"}
            assert named <= cards_named(hand.seen[viewer])


def pokerkit_stacks(text):
    with warnings.catch_warnings(action="ignore"):
        *_, state = pokerkit.HandHistory.loads(text)
    assert not state.status
    return state.stacks


@pytest.mark.parametrize("code", CODES)
def test_100_hands_end_on_the_same_stacks_in_pokerkit(monkeypatch, code):
    """Stacks are deep, which keeps short all-ins out: docs/rules.md lists how those differ."""
    cache_rankings(monkeypatch)
    game, limit = CODES[code]
    options = (("fourth_street_big", "off"),) if code == "F7S" else ()
    outcomes = Counter()
    for seed in range(100):
        updates = PaperHand(
            game, 2 + seed % 5, seed, limit=limit, stacks=2000, options=options
        ).seen[None]
        text = write_hand(updates)
        fields = fields_of(text)
        assert fields["variant"] == code
        gaps = [
            abs(a - b)
            for a, b in zip(pokerkit_stacks(text), fields["finishing_stacks"], strict=True)
        ]
        # P4 and P5: the odd chips of a shared pot may go elsewhere.
        assert max(gaps) < len(told(updates, "pot_awarded")), text
        outcomes[any(gaps)] += 1
    assert outcomes[False] > 80


def test_u1_pokerkit_refuses_a_hand_whose_bring_in_the_ante_took(memory_table):
    """It has the next player post one. Here they owe it as a call, and may fold."""
    tables = (memory_table("razz", stacks=[1, 500, 500], seed=seed) for seed in range(30))
    table = next(t for t in tables if t.turn() and not t.prompt().bring_in)
    table.play("fold")
    text = write_hand(table.hand(1).updates)
    assert not replay_hand(fields_of(text)).differs
    with pytest.raises(ValueError, match="Unable to repair"):
        pokerkit_stacks(text)


def test_names_in_any_script_stay_text():
    updates = PaperHand("holdem", 2, 0).seen[None]
    name = '李 "Zoë"\n[2]\\\x7f\x1b'
    told(updates, "hand_ended")[0].summary.players[0].name = name
    assert name in fields_of(write_hand(updates, key=1))["players"]


@pytest.mark.parametrize("game", ["seven-card-stud", "stud-hi-lo", "razz"])
def test_pokerkit_pays_a_stud_hand_that_was_turned_up_early(monkeypatch, game):
    cache_rankings(monkeypatch)

    def raising(prompt, _):
        if prompt.HasField("raise_to"):
            return Action(raise_to=prompt.raise_to.min)
        return Action(call=True)

    updates = PaperHand(game, 3, 0, stacks=21, strategy=raising).seen["p1"]
    text = write_hand(updates)
    fields = fields_of(text)
    shows = [action.split()[2] for action in fields["actions"] if " sm " in action]
    assert [len(cards) // 2 for cards in shows] == [3, 3, 3, 7, 7, 7]
    assert sorted(pokerkit_stacks(text)) == sorted(fields["finishing_stacks"])
    assert not replay_hand(fields).differs


@pytest.mark.parametrize(
    ("currency", "field"), [("EUR", "currency"), ("PLAY", "_currency"), ("BTC", "_currency")]
)
def test_the_time_is_the_start_and_only_an_iso_code_is_a_currency(currency, field):
    updates = PaperHand("holdem", 2, 0).seen[None]
    summary = told(updates, "hand_ended")[0].summary
    summary.currency = currency
    summary.start_time.FromJsonString("2025-12-31T23:59:30.5Z")
    summary.end_time.FromJsonString("2026-01-01T00:00:40Z")
    fields = fields_of(write_hand(updates))
    when = [fields[name] for name in ("year", "month", "day", "time")]
    assert when == [2025, 12, 31, time(23, 59, 30)]
    assert {name: fields[name] for name in fields if "currency" in name} == {field: currency}
