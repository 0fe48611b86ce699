"""The auditor's check: whole decks, rebuilt from the seed."""

from collections.abc import Collection, Iterable, Sequence

from dealerd.fairness.commitments import check_keys, checked_orders
from dealerd.fairness.cuts import RevealedCut
from dealerd.fairness.decks import Commitment, shuffle_deck
from dealerd.fairness.errors import BadProof
from dealerd.fairness.statements import Statement
from dealerd.poker.cards import Card, Cards


def audit_decks(
    statement: Statement,
    commitments: Iterable[Commitment],
    cuts: Iterable[RevealedCut],
    seed: bytes,
    reshuffled: Sequence[Iterable[Card]] = (),
    *,
    keys: Collection[bytes] | None = None,
) -> tuple[Cards, ...]:
    """Each deck of a hand after its cut, from the top down. Raises `BadProof`.

    `reshuffled` names the cards that the rules put into each further deck. This proves what a
    player's proof cannot: that each deck held just those cards, in the order that the seed gives.
    """
    committed = tuple(commitments)
    orders = checked_orders(statement, committed, tuple(sorted(cuts)))
    check_keys(committed, keys)
    if len(reshuffled) != len(committed) - 1:
        raise BadProof(
            "deck", f"{len(committed)} decks were committed for {len(reshuffled)} reshuffles"
        )

    decks = []
    for commitment, order, cards in zip(
        committed, orders, (statement.deck, *reshuffled), strict=True
    ):
        deck = shuffle_deck(seed, commitment.deck, cards)
        if deck.leaves() != commitment.leaves:
            raise BadProof("deck", f"deck {deck.number} is not the seed's shuffle of its cards")
        decks.append(tuple(deck.cards[slot] for slot in order))
    return tuple(decks)
