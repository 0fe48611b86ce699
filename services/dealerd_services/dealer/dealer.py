"""Shuffles, signs and opens decks. All that it must remember goes to the caller, sealed."""

from collections.abc import Callable
from functools import lru_cache
from typing import Final

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec import Struct

from dealerd.fairness import BadProof, Commitment, Statement
from dealerd.fairness.decks import NO_ROOT, Deck, root_of, shuffle_deck, signed_message
from dealerd.fairness.encoding import sized, text
from dealerd.fairness.pledges import (
    MOST_ENDORSEMENTS,
    MOST_REDEALS,
    Endorsement,
    Pledge,
    card_leaves_of,
    deck_digest,
    endorsement_message,
    pledge_message,
)
from dealerd.fairness.receipts import ReceiptKey, receipt_key_message
from dealerd.fairness.statements import check_statement, statement_hash
from dealerd.runtime.errors import Unavailable
from dealerd.runtime.keys import Keyring, SealBroken
from dealerd.runtime.stored import Codec, Stored, Unreadable
from dealerd_services.dealer.entropy import fresh_seed
from dealerd_services.dealer.refusals import BadReshuffle, BadSlots, BadStatement, DeckUnreadable

_CACHED_DECKS: Final = 4096
_CACHED_RECEIPT_KEYS: Final = 16
_SIGNING: Final = "deck signing"


class SealedDeck(Struct, frozen=True):
    """A deck that only a dealer can read, and what it is bound to."""

    table_id: str
    hand_number: int
    root: bytes
    sealed: bytes


class SignedDeck(Struct, frozen=True):
    """What is announced of a deck, and the deck under seal."""

    commitment: Commitment
    pledge: Pledge
    sealed: SealedDeck


class _Secret(Stored, frozen=True):
    """What is sealed."""

    seed: bytes
    key_id: str
    statement_hash: bytes
    first_cards: bytes
    number: int
    cards: bytes


SEALED_DECK: Final = Codec[_Secret]("sealed deck", _Secret)


class Dealer:
    """Any two dealers with the same keys can go on with each other's hands."""

    def __init__(self, keyring: Keyring, entropy: Callable[[], bytes] = fresh_seed) -> None:
        self._keyring = keyring
        self._entropy = entropy
        self._signers = {
            key_id: Ed25519PrivateKey.from_private_bytes(keyring.derive(_SIGNING, key_id))
            for key_id in keyring.ids
        }
        self.public_keys = {
            key_id: signer.public_key().public_bytes_raw()
            for key_id, signer in self._signers.items()
        }
        self.current_key_id = keyring.current_id
        self._shuffle = lru_cache(_CACHED_DECKS)(shuffle_deck)
        self.endorse_receipt_key = lru_cache(_CACHED_RECEIPT_KEYS)(self._endorse_receipt_key)
        vouched = endorsement_message(self.public_keys[self.current_key_id])
        self._endorsements = tuple(
            Endorsement(self.public_keys[key_id], self._signers[key_id].sign(vouched))
            for key_id in keyring.ids[1 : 1 + MOST_ENDORSEMENTS]
        )

    def commit(self, statement: Statement) -> SignedDeck:
        try:
            check_statement(statement)
        except BadProof as error:
            raise BadStatement(error.detail) from None
        cards = bytes(statement.deck)
        seed = self._entropy()
        secret = _Secret(seed, self.current_key_id, statement_hash(statement), cards, 0, cards)
        redeals = _redeals(secret) if "redeal" in statement.dealing else ()
        return self._commit(statement.table_id, statement.hand_number, secret, NO_ROOT, redeals)

    def reshuffle(self, latest: SealedDeck, cards: bytes) -> SignedDeck:
        """The hand's own key signs, also if another has become current since it began."""
        secret = self._unseal(latest)
        if not cards or len(set(cards).intersection(secret.first_cards)) != len(cards):
            raise BadReshuffle("a reshuffle needs one or more different cards of the hand's deck")
        if secret.key_id not in self._signers:
            raise DeckUnreadable(
                f"key {secret.key_id} signed this hand: put it back in the keyring"
            )
        secret = msgspec.structs.replace(
            secret, number=secret.number + 1, cards=bytes(sorted(cards))
        )
        return self._commit(latest.table_id, latest.hand_number, secret, latest.root)

    def open(self, sealed: SealedDeck, slots: bytes) -> tuple[bytes, bytes]:
        """The cards in the slots, and their salts."""
        deck = self._deck(self._unseal(sealed))
        size = len(deck.cards)
        if len(slots) > size or max(slots, default=0) >= size:
            raise BadSlots(f"ask for at most {size} slots, each from 0 to {size - 1}", size=size)
        return bytes([deck.cards[slot] for slot in slots]), b"".join(map(deck.salt, slots))

    def reveal(self, sealed: SealedDeck) -> tuple[bytes, bytes]:
        """The hand's seed, and the cards that went into this deck."""
        secret = self._unseal(sealed)
        return secret.seed, secret.cards

    def _endorse_receipt_key(self, public_key: bytes) -> ReceiptKey:
        signature = self._signers[self.current_key_id].sign(receipt_key_message(public_key))
        return ReceiptKey(public_key, self.public_keys[self.current_key_id], signature)

    def _deck(self, secret: _Secret) -> Deck:
        return self._shuffle(secret.seed, secret.number, secret.cards)

    def _commit(
        self,
        table_id: str,
        hand_number: int,
        secret: _Secret,
        previous_root: bytes,
        redeals: tuple[bytes, ...] = (),
    ) -> SignedDeck:
        key_id = secret.key_id
        leaves = self._deck(secret).leaves()
        root = root_of(leaves)
        signature = self._signers[key_id].sign(
            signed_message(secret.statement_hash, key_id, secret.number, previous_root, root)
        )
        hand = _hand(table_id, hand_number)
        sealed = self._keyring.seal(hand, SEALED_DECK.encode(secret), hand + sized(root))
        return SignedDeck(
            Commitment(secret.number, leaves, root, key_id, self.public_keys[key_id], signature),
            self._pledge(secret, root, redeals),
            SealedDeck(table_id, hand_number, root, sealed),
        )

    def _pledge(self, secret: _Secret, root: bytes, redeals: tuple[bytes, ...]) -> Pledge:
        card_leaves = card_leaves_of(self._deck(secret), secret.seed, tuple(secret.first_cards))
        digest = deck_digest(root, card_leaves)
        message = pledge_message(secret.statement_hash, secret.number, digest, redeals)
        signature = self._signers[secret.key_id].sign(message)
        return Pledge(card_leaves, redeals, signature, () if secret.number else self._endorsements)

    def _unseal(self, deck: SealedDeck) -> _Secret:
        bound = _hand(deck.table_id, deck.hand_number) + sized(deck.root)
        try:
            plaintext = self._keyring.open(deck.sealed, bound)
        except SealBroken as error:
            raise DeckUnreadable(f"the deck cannot be unsealed: {error}") from None
        try:
            return SEALED_DECK.decode(plaintext)
        except Unreadable as error:
            # The seal held, so a newer dealer wrote this. The table asks again until one answers.
            raise Unavailable(str(error)) from None


def _redeals(secret: _Secret) -> tuple[bytes, ...]:
    """The digests of the full decks that `reshuffle` would give next."""
    cards = tuple(secret.first_cards)
    decks = [shuffle_deck(secret.seed, number, cards) for number in range(1, MOST_REDEALS + 1)]
    return tuple(
        deck_digest(root_of(deck.leaves()), card_leaves_of(deck, secret.seed, cards))
        for deck in decks
    )


def _hand(table_id: str, hand_number: int) -> bytes:
    return text(table_id) + hand_number.to_bytes(8, "big", signed=True)
