"""The chi-square tests of `make rng-test`, on seeded decks, and the documented test vectors."""

from random import Random

from dealerd.fairness import RevealedCut, StatedSeat, Statement, cut_order, seal_cut
from dealerd.fairness.cuts import cut_key
from dealerd.fairness.decks import shuffle_deck
from dealerd.fairness.statements import statement_hash
from dealerd.poker.cards import FULL_DECK, format_cards, parse_cards
from dealerd.runtime.keys import Keyring
from dealerd_services.dealer.dealer import Dealer
from dealerd_services.dealer.settings import DealerSettings
from scripts.rng_test import FEWEST_DECKS, chi_squares
from tests.support.commands import dealerd
from tests.support.tools import ROOT


def test_chi_square_passes_the_real_shuffle():
    rng = Random(1)
    decks = [shuffle_deck(rng.randbytes(32), 0, FULL_DECK).cards for _ in range(FEWEST_DECKS)]
    assert all(result.passed for result in chi_squares(decks))


def test_chi_square_fails_a_naive_shuffle():
    rng, decks = Random(1), [list(FULL_DECK) for _ in range(FEWEST_DECKS)]
    for deck in decks:
        for place in range(52):
            other = rng.randrange(52)
            deck[place], deck[other] = deck[other], deck[place]
    assert not chi_squares(decks)[0].passed


async def test_the_command_prints_fresh_decks_and_no_setting_seeds_a_dealer():
    lines = [
        line for _ in range(2) for line in (await dealerd("rng", "--decks", 3)).stdout.splitlines()
    ]
    assert len(set(lines)) == 6
    assert all(
        sorted(parse_cards(line)) == list(FULL_DECK) and len(line.split()) == 52 for line in lines
    )
    assert not [name for name in DealerSettings.model_fields if "seed" in name or "entropy" in name]


def vectors():
    seed, cut = bytes(range(32)), b"\xcc" * 32
    sealed = seal_cut("main", "ann", cut)
    seats = (StatedSeat(1, "ann", sealed), StatedSeat(3, "bob"))
    statement = Statement("main", 7, "holdem", 52, "deal:dd board:3 board:1 board:1", 3, seats)
    commitment = Dealer(Keyring("k1:" + "0" * 32), lambda: seed).commit(statement).commitment
    deck, cuts = shuffle_deck(seed, 0, FULL_DECK), [RevealedCut(1, cut)]
    order = cut_order(statement, commitment, cuts)
    return {
        "sealed cut": sealed.hex(),
        "statement hash": statement_hash(statement).hex(),
        "slots 0 to 5": format_cards(deck.cards[:6]),
        "salt 0": deck.salt(0).hex(),
        "leaf 0": commitment.leaves[:32].hex(),
        "root": commitment.root.hex(),
        "public key": commitment.public_key.hex(),
        "signature": commitment.signature.hex(),
        "cut key": cut_key(statement, commitment, cuts).hex(),
        "order 0 to 7": " ".join(map(str, order[:8])),
        "cards 0 to 7": format_cards(deck.cards[slot] for slot in order[:8]),
    }


def test_the_documented_vectors_hold():
    manual = (ROOT / "docs/fairness.md").read_text()
    assert [name for name, value in vectors().items() if f"{name:<16}{value}\n" not in manual] == []
