"""Random rake caps, straddles and caps on a hand (C4, C5, F10, F11).

They are drawn from a generator of their own, so that a seed's other draws do not depend on them.
"""

from random import Random

from msgspec.structs import replace

STAKES_OPTIONS = ("button_straddle", "restraddles", "hand_cap")


def beside(rng):
    """A generator that follows from this one, and leaves it as it is."""
    return Random(hash(rng.getstate()[1]))


def random_stakes_options(rng, size=10):
    """Choices to try one by one, since not all fit every game. `size` is the big blind."""
    choices = [
        {"button_straddle": "on"},
        {"straddle": "on", "restraddles": str(rng.choice([1, 2, 7]))},
        {"hand_cap": str(rng.choice([2 * size + 3, 5 * size, 9 * size + 1]))},
    ]
    return [choice for choice in choices if rng.random() < 0.3]


def with_random_caps(rng, rake):
    if not rake.basis_points or rng.random() < 0.5:
        return rake
    return replace(rake, caps=rng.choice([((2, 1),), ((2, 1), (4, 2), (6, 3)), ((3, 4),)]))


def random_straddlers(rng, seats):
    """What `set_up_hand` takes of F10 and F11."""
    return {
        "button_straddlers": [seat for seat in seats if rng.random() < 0.4],
        "restraddlers": {seat: rng.choice([0, 40, 80, 2**52, 2**52]) for seat in seats},
    }
