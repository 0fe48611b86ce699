"""The garbage collector's pace in a process that holds thousands of tables."""

import gc


def calm_collector() -> None:
    """Spare what is alive now, collect young objects in small steps, and old ones seldom.

    By default half of the time goes on walking old objects that are not garbage. With a much
    higher first threshold, each young collection pauses play for a quarter of a second.
    """
    gc.freeze()
    gc.set_threshold(2000, 1, 25_000)
