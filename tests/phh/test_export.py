"""Exported hands replay here in every game, and in PokerKit in those that PHH has a code for."""

import warnings
from collections import Counter

import pokerkit
import pytest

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


def test_names_in_any_script_stay_text():
    updates = PaperHand("holdem", 2, 0).seen[None]
    name = '李 "Zoë"\n[2]\\\x7f\x1b'
    told(updates, "hand_ended")[0].summary.players[0].name = name
    assert name in fields_of(write_hand(updates, key=1))["players"]
