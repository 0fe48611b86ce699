"""Dealer's choice in a sandbox."""

import pytest

from tests.sandbox.test_controls import seated
from tests.support.mixes import mix_settings

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("sandbox")]


async def test_the_deck_is_stacked_for_the_game_that_was_chosen(sandbox):
    table, ann, _ = await seated(sandbox, **mix_settings("holdem, omaha", choice=True))
    await ann.choose_game("omaha")
    await sandbox.stack_deck(table, {"ann": "As Ah Ks Kh"})
    await sandbox.start_hand(table)
    await ann.wait_until(lambda: ann.cards)
    assert (ann.state.hand.game_id, ann.cards) == ("omaha", ["As", "Ah", "Ks", "Kh"])
