"""Who paid a hand's rake (K4)."""

from collections import Counter
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from dealerd.api.v1.tables_pb2 import BombPot, Rake
from dealerd_services.table.play.rake_shares import share_rake

RAKE = Rake(basis_points=500)


def booked(table, hand):
    table.let_pass()
    transaction, refusal = table.ledger.answers[hand.summary.transaction_id]
    assert refusal is None
    return dict(transaction.rake_shares)


def test_e52_an_uncalled_bet_pays_no_rake_and_a_folded_one_does(memory_table):
    table = memory_table(players=3, rake=RAKE)
    number = table.start().number
    first = f"p{table.turn()}"
    table.play("raise 30, call")
    third = f"p{table.turn()}"
    table.play("fold, raise 60, call")
    second = f"p{table.turn()}"
    table.fail_over()
    table.play("raise 500, fold")
    hand = table.hand(number)
    shares = booked(table, hand)
    assert (hand.summary.rake, shares.pop(third)) == (9, 1)
    assert shares == {first: 4, second: 4}


def test_under_a_hand_cap_the_chips_that_a_player_keeps_pay_no_rake(memory_table):
    table = memory_table(stacks=[100, 1000, 5000], rake=RAKE, options={"hand_cap": "200"})
    number = table.start().number
    while table.turn() == 1:
        table.play("call")
    table.play("raise 200")
    assert table.start().number == number
    assert booked(table, table.finish()) == {"p1": 5, "p2": 10, "p3": 10}


def test_at_a_bomb_pot_each_pays_by_their_ante_also_a_short_one(memory_table):
    bomb_pot = BombPot(every=1, ante=200, boards=2)
    table = memory_table(stacks=[100, 1000, 1000], rake=RAKE, bomb_pot=bomb_pot)
    table.play("raise 50")
    assert booked(table, table.finish(folding=True)) == {"p1": 5, "p2": 10, "p3": 10}


def test_a_room_with_a_replica_of_the_release_attributes_nothing(memory_table):
    table = memory_table(rake=RAKE)
    table.format = 1
    table.fail_over()
    hand = table.finish()
    assert (hand.summary.rake, booked(table, hand)) == (1, {})


def test_odd_units_go_round_the_seats():
    paid = Counter()
    for number in range(30):
        paid.update(share_rake(4, {2: 10, 3: 0, 5: 10, 9: 10}, number))
    assert paid == {2: 40, 5: 40, 9: 40}


@given(st.dictionaries(st.integers(1, 10), st.integers(0, 2**59), min_size=1), st.data())
def test_shares_add_up_and_each_is_within_a_unit_of_its_proportion(put_in, data):
    put_in[11] = 1
    pot = sum(put_in.values())
    rake = data.draw(st.integers(1, pot))
    shares = share_rake(rake, put_in, data.draw(st.integers(1, 2**62)))
    assert sum(shares.values()) == rake
    assert min(shares.values()) > 0
    for seat, amount in put_in.items():
        assert abs(shares.get(seat, 0) - Fraction(rake * amount, pot)) < 1
