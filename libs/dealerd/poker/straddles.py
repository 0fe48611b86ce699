"""Who straddles, and for how much (F9-F11)."""

from collections.abc import Collection, Mapping

from dealerd.poker.positions import Lineup, left_of
from dealerd.poker.rules import Rules

_FEWEST_PLAYERS = 3


def straddles_of(
    rules: Rules,
    lineup: Lineup,
    stacks: Mapping[int, int],
    straddlers: Collection[int],
    button_straddlers: Collection[int],
    restraddlers: Mapping[int, int],
) -> dict[int, int]:
    """Each straddle by its seat, in the order of posting. None is ever posted short."""
    positions, dealt_in = lineup.positions, lineup.dealt_in
    if not (rules.straddle or rules.button_straddle) or len(dealt_in) < _FEWEST_PLAYERS:
        return {}
    ante = 0 if rules.big_blind_ante else rules.ante

    def can_post(seat: int, amount: int) -> bool:
        if seat not in dealt_in or seat in (positions.small_blind, positions.big_blind):
            return False
        return stacks[seat] - rules.kept_of(stacks[seat]) - ante >= amount

    amount = 2 * rules.big_blind
    button = positions.button
    if rules.button_straddle and button in button_straddlers and can_post(button, amount):
        return {button: amount}

    seat = left_of(positions.big_blind, dealt_in)
    if not (rules.straddle and seat in straddlers and can_post(seat, amount)):
        return {}
    straddles = {seat: amount}
    for _ in range(rules.restraddles):
        seat, amount = left_of(seat, dealt_in), 2 * amount
        if restraddlers.get(seat, 0) < amount or not can_post(seat, amount):
            break
        straddles[seat] = amount
    return straddles
