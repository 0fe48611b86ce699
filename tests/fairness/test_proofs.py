"""Honest deals verify in every game, and every way of cheating is caught."""

import json
import re
from collections import Counter

import pytest
from msgspec.structs import replace

from dealerd.client.bots import choose_action
from dealerd.fairness import BadProof, audit_decks, verify
from dealerd.formats.proofs import build_proof, proof_from_json, proof_to_json
from dealerd.poker.variants import GAMES
from dealerd.runtime.keys import Keyring
from dealerd_services.dealer.dealer import Dealer
from dealerd_services.table.play import cuts
from dealerd_services.table.play.live_hand import LiveDeck
from tests.simulation.fakes import Services
from tests.support.club import told
from tests.support.commands import dealerd_in_process
from tests.support.paper_table import PaperHand, cards_named, greedy

DEALER_KEYS = list(Services(None)._dealer.public_keys.values())


def problem_of(hand, player):
    try:
        verify(build_proof(hand.seen[player], player), DEALER_KEYS, own_cut=hand.cuts[player])
    except BadProof as error:
        return str(error)
    return ""


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_honest_proofs_verify_and_cover_every_card_seen(game):
    met = Counter()
    for seed in range(6):
        strategy, stacks = (greedy, 10_000) if seed < 2 else (choose_action, None)
        options = (
            (("run_it_twice", "on"),)
            if any(getattr(each, "board", 0) for each in game.phases)
            else ()
        )
        hand = PaperHand(
            game.id, game.seats - seed % 2, seed, strategy=strategy, stacks=stacks, options=options
        )
        for viewer in ("", *hand.players):
            proof = proof_from_json(proof_to_json(build_proof(hand.seen[viewer], viewer)).encode())
            named = cards_named(hand.seen[viewer])
            assert len({card.card for card in verify(proof).cards}) == len(named)
            assert not viewer or problem_of(hand, viewer) == ""
        met.update(
            kind
            for kind in ("reshuffled", "cards_passed", "board_dealt")
            if told(hand.seen[""], kind)
        )
    special = {
        "badugi": "reshuffled",
        "jacks-or-better": "reshuffled",
        "razz": "board_dealt",
        "trees": "cards_passed",
    }
    assert game.id not in special or met[special[game.id]]


class SwapsACard(Services):
    def open(self, statement, deck, slots):
        cards, salts = super().open(statement, deck, slots)
        return (cards[1:2] + cards[:1] + cards[2:] if len(cards) > 4 else cards), salts


class UsesASecondDeck(Services):
    def commit(self, statement):
        other = super().commit(statement)
        self._other = LiveDeck(other.commitment, other.sealed)
        return super().commit(statement)

    def open(self, statement, deck, slots):
        return super().open(statement, self._other, slots)


class SignsWithAnotherKey(Services):
    def __init__(self, rng):
        self._dealer = Dealer(Keyring("test:" + "x" * 40))


@pytest.mark.parametrize(
    ("dealer", "check"),
    [(SwapsACard, "opening"), (UsesASecondDeck, "opening"), (SignsWithAnotherKey, "key")],
)
def test_a_cheating_dealer_is_caught(dealer, check):
    hand = PaperHand("holdem", 3, 0, services=dealer, strategy=greedy)
    assert all(problem_of(hand, player).startswith(check) for player in hand.players)


def test_a_card_from_the_wrong_position_is_caught(monkeypatch):
    honest = cuts.cut_deck

    def deal_seconds(step):
        honest(step)
        step.hand.order = step.hand.order[1:] + step.hand.order[:1]

    monkeypatch.setattr(cuts, "cut_deck", deal_seconds)
    hand = PaperHand("holdem", 3, 0)
    assert all(problem_of(hand, player).startswith("position") for player in hand.players)


@pytest.mark.parametrize(("announced", "check"), [(False, "cut"), (True, "position")])
def test_an_ignored_cut_is_caught(monkeypatch, announced, check):
    honest = cuts.cut_deck

    def ignore_seat_1(step):
        if not announced:
            del step.hand.reveals[1]
        honest(step)
        step.hand.cut(step.hand.cuts[announced:])

    monkeypatch.setattr(cuts, "cut_deck", ignore_seat_1)
    assert problem_of(PaperHand("holdem", 3, 0), "p1").startswith(check)


@pytest.mark.parametrize("traded", range(1, 5))
def test_an_unseen_trade_accounts_for_no_more_cards_than_it_moved(traded):
    hand = PaperHand("trees", 3, 0)
    dealt = {}
    for viewer in ("p2", "p3", "p1"):
        document = json.loads(proof_to_json(build_proof(hand.seen[viewer], viewer)))
        deals = [step for step in document["steps"] if step["step"] == "deal"]
        dealt |= {step["seat"]: step["cards"] for step in deals if all(step["cards"])}

    def verify_showing(foreign):
        document["steps"] = [
            *deals,
            {"step": "give", "seat": 2, "to": 3, "cards": [None] * traded},
            {"step": "give", "seat": 3, "to": 2, "cards": [None] * traded},
            {"step": "show", "seat": 2, "cards": dealt[3][:foreign] + dealt[2][foreign:]},
        ]
        verify(proof_from_json(json.dumps(document).encode()))

    verify_showing(traded)
    with pytest.raises(BadProof, match="more of others' cards"):
        verify_showing(traded + 1)


def leaves_of(value, path=()):
    children = (
        enumerate(value)
        if isinstance(value, list)
        else value.items()
        if isinstance(value, dict)
        else None
    )
    if children is None:
        yield path, value
    for key, child in children or ():
        yield from leaves_of(child, (*path, key))


@pytest.mark.parametrize("game", ["holdem", "anaconda", "badugi"])
def test_no_card_or_signed_fact_of_a_proof_can_be_changed(game):
    text = proof_to_json(
        build_proof(PaperHand(game, 7, 0, strategy=greedy, stacks=9999).seen["p1"], "p1")
    )
    for path, value in leaves_of(json.loads(text)):
        # After passes, an exposed card may well have reached another seat too.
        if (
            value is None
            or path[-1] == "step"
            or (game, path[0], path[-1]) == ("anaconda", "steps", "seat")
        ):
            continue
        document = parent = json.loads(text)
        for key in path[:-1]:
            parent = parent[key]
        parent[path[-1]] = (
            value + 1 if isinstance(value, int) else "23"[value[0] == "2"] + value[1:]
        )
        with pytest.raises(BadProof):
            verify(proof_from_json(json.dumps(document).encode()))


def test_a_game_must_be_dealt_its_own_way_and_an_audit_needs_the_true_seed():
    class DealsOmahaAsHoldem(Services):
        def commit(self, statement):
            return super().commit(replace(statement, game_id="holdem"))

    hand = PaperHand("omaha", 2, 0, services=DealsOmahaAsHoldem)
    proof = build_proof(hand.seen["p1"], "p1")
    with pytest.raises(BadProof, match="not how holdem is dealt"):
        verify(replace(proof, statement=replace(proof.statement, game_id="holdem")))
    honest = build_proof(PaperHand("holdem", 2, 0).seen["p1"], "p1")
    with pytest.raises(BadProof, match="not the seed's shuffle"):
        audit_decks(honest.statement, honest.commitments, honest.cuts, bytes(32))


def test_the_command_says_what_it_proved_and_names_what_failed(tmp_path):
    hand = PaperHand("holdem", 2, 0)
    proof = build_proof(hand.seen["p1"], "p1")
    good, bad = tmp_path / "good.json", tmp_path / "bad.json"
    good.write_text(proof_to_json(proof))
    bad.write_text(proof_to_json(replace(proof, cuts=proof.cuts[1:])))
    pinned = dealerd_in_process("verify", good, "--key", proof.commitments[0].public_key.hex())
    both = dealerd_in_process("verify", good, bad)
    assert (pinned.returncode, both.returncode) == (0, 1)
    assert re.search(r"FAILED .*bad.json: position", both.stdout)
