"""What each place wins (T6). Shares are in basis points: hundredths of a percent."""

from collections.abc import Sequence
from itertools import pairwise

from dealerd.poker.refusals import BadConfiguration

WHOLE = 10_000
"""The basis points in a whole prize pool."""

_BANDS = (
    (21, (4000, 2500, 1600, 1100, 800)),
    (7, (5000, 3000, 2000)),
    (5, (6500, 3500)),
)


def default_payouts(entries: int) -> tuple[int, ...]:
    """The shares for a field of this size, first place first."""
    for fewest, shares in _BANDS:
        if entries >= fewest:
            return shares
    return (WHOLE,)


def check_payouts(shares: Sequence[int]) -> None:
    """Raise `BadConfiguration` unless these shares pay out exactly one pool, the best first."""
    if any(share <= 0 for share in shares):
        raise BadConfiguration("T6", "every paid place needs a share above 0%")
    if sum(shares) != WHOLE:
        whole, hundredths = divmod(sum(shares), 100)
        total = f"{whole}.{hundredths:02}" if hundredths else str(whole)
        raise BadConfiguration("T6", f"the payouts add up to {total}%, and must add up to 100%")
    for place, (better, worse) in enumerate(pairwise(shares), start=2):
        if worse > better:
            raise BadConfiguration(
                "T6", f"place {place} would win more than place {place - 1}; list first place first"
            )


def divide_pool(pool: int, entries: int, shares: Sequence[int] = ()) -> tuple[int, ...]:
    """The prize of each paid place. They add up to the pool, unless nobody has entered.

    Without `shares` the default ones apply. If there are fewer entries than shares, the places
    that exist divide the pool in the same proportions.
    """
    shares = (shares or default_payouts(entries))[:entries]
    total = sum(shares)
    prizes = [pool * share // total for share in shares]
    spare = pool - sum(prizes)
    return tuple(prize + (place < spare) for place, prize in enumerate(prizes))
