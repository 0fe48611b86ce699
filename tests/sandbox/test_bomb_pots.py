"""Bomb pots in a sandbox."""

import pytest

from dealerd.api.v1.tables_pb2 import BombPot
from dealerd.client import Refused
from tests.sandbox.test_controls import play_out, seated
from tests.support.club import told

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("sandbox")]


async def test_two_boards_are_named_one_after_the_other(sandbox):
    table, ann, bob = await seated(sandbox, bomb_pot=BombPot(every=1, ante=20, boards=2))
    with pytest.raises(Refused, match="is a bomb pot"):
        await sandbox.set_button(table, "bob")
    hands = {"ann": "As Ah", "bob": "Ks Kh"}
    with pytest.raises(Refused, match="at most 10 cards"):
        await sandbox.stack_deck(table, hands, board="?? " * 11)
    await sandbox.stack_deck(table, hands, board="Ad 2c 7d 9h Jc Kd Kc 3s 8s")
    ended = []
    ann.on_hand(ended.append)
    await sandbox.start_hand(table)
    await play_out(ann, bob)
    await ann.wait_until(lambda: ended)

    boards = [[], []]
    for dealt in told(ended[0].updates, "board_dealt"):
        boards[dealt.run] += [card.name for card in dealt.cards]
    assert [" ".join(boards[0]), " ".join(boards[1][:4])] == ["Ad 2c 7d 9h Jc", "Kd Kc 3s 8s"]
    awards = [(each.run, each.seat, each.amount) for each in told(ended[0].updates, "pot_awarded")]
    assert awards == [(0, ann.seat.seat, 20), (1, bob.seat.seat, 20)]
