"""A dealer that puts secrets into its spans, for the test that must find them."""

from dealerd.poker.cards import format_cards
from dealerd.runtime import tracing
from dealerd.runtime.calls import current_caller
from dealerd_services.dealer.dealer import Dealer
from dealerd_services.dealer.main import main

honest_open = Dealer.open


def careless_open(dealer, sealed, slots):
    cards, salts = honest_open(dealer, sealed, slots)
    tracing.describe(
        cards=format_cards(cards),
        salts=salts.hex(),
        seed=dealer.reveal(sealed)[0].hex(),
        caller=current_caller().token,
    )
    return cards, salts


if __name__ == "__main__":
    Dealer.open = careless_open
    main()
