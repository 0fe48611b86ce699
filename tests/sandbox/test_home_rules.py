"""The home games' options, with a stacked deck."""

import pytest

from tests.sandbox.test_controls import seated
from tests.support.club import told

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("sandbox")]


@pytest.mark.parametrize("button", [0, 1])
async def test_u6_the_button_can_be_set_in_stud(sandbox, button):
    options = {"dealer_button": "on", "bring_in": "0"}
    table, *seats = await seated(sandbox, "five-card-stud", options=options)
    await sandbox.set_button(table, ("ann", "bob")[button])
    await sandbox.stack_deck(table, {"ann": "2c Ks", "bob": "2d Kc"})
    await sandbox.start_hand(table)
    assert [seat.prompt is None for seat in seats] == [button == 0, button == 1]


async def test_s6_aces_that_are_mucked_lose(sandbox):
    table, ann, bob = await seated(sandbox, options={"showdown": "in-turn"})
    await sandbox.set_button(table, "ann")
    await sandbox.stack_deck(table, {"ann": "As Ah", "bob": "Ks Kh"}, board="2c 7d 9h Js 3s")
    await sandbox.start_hand(table)
    hands = ann.hands()
    await ann.call()
    for seat in (bob, *[bob, ann] * 3):
        await seat.check()
    await bob.accept()
    await ann.muck()
    hand = await anext(hands)
    assert [each.seat for each in told(hand.updates, "pot_awarded")] == [bob.seat.seat]
