"""A cap on the hand in a sandbox (C5)."""

import pytest

from tests.sandbox.test_controls import seated

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("sandbox")]


async def test_a_stacked_hand_costs_its_loser_the_cap(sandbox):
    table, ann, bob = await seated(sandbox, options={"hand_cap": "50"})
    await sandbox.set_button(table, "ann")
    await sandbox.stack_deck(table, {"ann": "As Ah", "bob": "Ks Kh"}, board="Ad 2c 7d 9h Jc")
    ended = []
    ann.on_hand(ended.append)
    await sandbox.start_hand(table)
    await ann.wait_until(lambda: ann.prompt)
    await ann.raise_to(ann.prompt.raise_to.max)
    await bob.wait_until(lambda: bob.prompt)
    await bob.call()
    await ann.wait_until(lambda: ended)
    players = ended[0].summary.players
    assert [each.finishing_stack - each.starting_stack for each in players] == [50, -50]
