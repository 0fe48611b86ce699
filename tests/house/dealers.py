"""Dealers and evaluators that have the room's keys and misuse them."""

from itertools import count

from msgspec.structs import replace

from dealerd.fairness import cut_order
from dealerd.fairness.decks import Deck, shuffle_deck
from dealerd.poker.cards import rank_of
from dealerd.runtime.keys import Keyring
from dealerd_services.dealer.dealer import Dealer
from dealerd_services.table.play.ports import NewDeck
from tests.simulation.fakes import Services


def with_keys(services, keys, seed=b"another"):
    """From now on these keys sign, and the decks come from other seeds."""
    numbers = count()
    services._dealer = Dealer(Keyring(keys), lambda: seed.ljust(31) + bytes([next(numbers)]))


class OtherDecks(Services):
    def __init__(self, rng):
        super().__init__(rng)
        self._dealer._entropy = lambda: rng.randbytes(32)[::-1]


class RanksBackwards(Services):
    def rank(self, hands):
        return [replace(best, strength=2**40 - best.strength) for best in super().rank(hands)]


class DealsEachCardTwice(Services):
    """Its decks hold half of the cards, twice each."""

    def __init__(self, rng):
        super().__init__(rng)

        def shuffle(seed, number, cards):
            deck = shuffle_deck(seed, number, cards)
            return Deck(number, tuple(card | 1 for card in deck.cards), deck.salts)

        self._dealer._shuffle = shuffle

    def open(self, statement, deck, slots):
        cards, salts = super().open(statement, deck, slots)
        self.dealt = [
            (card, slot, salts[16 * n : 16 * n + 16])
            for n, (card, slot) in enumerate(zip(cards, slots, strict=True))
        ]
        return cards, salts


class AimsFurtherDecks(Services):
    """Knowing the cuts, it tries seeds until a further deck has an ace on top."""

    cuts = ()

    def reshuffle(self, statement, deck, cards):
        sealed = self._sealed(statement, deck)
        secret = self._dealer._unseal(sealed)
        for number in count():
            seed = number.to_bytes(32)
            tried = replace(secret, seed=seed, number=secret.number + 1, cards=bytes(sorted(cards)))
            further = self._dealer._commit(
                statement.table_id, statement.hand_number, tried, sealed.root
            )
            top = cut_order(statement, further.commitment, self.cuts)[0]
            if rank_of(self._dealer._deck(tried).cards[top]) == rank_of(max(cards)):
                return NewDeck(further.commitment, further.sealed.sealed, further.pledge)
        raise AssertionError


class PledgesNothing(Services):
    """As a dealer of 0.1.0."""

    def commit(self, statement):
        deck = super().commit(statement)
        return NewDeck(deck.commitment, deck.sealed)
