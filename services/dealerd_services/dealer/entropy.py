"""The only source of the served dealer's seeds."""

import os

from dealerd.fairness.decks import SEED_BYTES


def fresh_seed() -> bytes:
    """From the operating system's generator, for one hand."""
    return os.urandom(SEED_BYTES)
