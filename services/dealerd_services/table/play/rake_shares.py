"""Who paid a hand's rake (rule K4)."""

from collections.abc import Mapping

from dealerd_services.table.play.live_hand import LiveHand


def rake_by_player(hand: LiveHand) -> dict[str, int]:
    """Of a hand that has ended. An uncalled bet is back in its stack, and so does not count."""
    put_in = {
        seat: before + hand.won.get(seat, 0) - hand.stacks[seat]
        for seat, before in hand.began.setup.stacks
    }
    shares = share_rake(hand.rake, put_in, hand.number)
    return {hand.players[seat]: share for seat, share in shares.items()}


def share_rake(rake: int, put_in: Mapping[int, int], hand_number: int) -> dict[int, int]:
    """By seat, in proportion to what each put into the pot. A share of 0 is left out."""
    seats = sorted(seat for seat, amount in put_in.items() if amount)
    pot = sum(put_in.values())
    shares = {seat: rake * put_in[seat] // pot for seat in seats}
    # Ties start a seat further on in each hand, so that no seat gets all the odd units.
    first = hand_number % len(seats)
    in_turn = seats[first:] + seats[:first]
    by_remainder = sorted(in_turn, key=lambda seat: -(rake * put_in[seat] % pot))
    for seat in by_remainder[: rake - sum(shares.values())]:
        shares[seat] += 1
    return {seat: share for seat, share in shares.items() if share}
