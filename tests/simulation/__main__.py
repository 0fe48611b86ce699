"""Runs the real table and money logic on a fake clock and a network that misbehaves."""

import argparse
import multiprocessing
from collections import Counter
from functools import partial

from tests.simulation.safeguards import SAFEGUARDS
from tests.simulation.scenario import simulate

parser = argparse.ArgumentParser(prog="make simulate ARGS=", description=__doc__)
parser.add_argument("--seeds", type=int, default=1000, help="run seeds 0 to this, less one")
parser.add_argument("--seed", type=int, help="run this seed alone")
parser.add_argument("--without", choices=SAFEGUARDS, help="take a safeguard out")

if __name__ == "__main__":
    arguments = parser.parse_args()
    seeds = range(arguments.seeds) if arguments.seed is None else [arguments.seed]
    totals = Counter()
    with multiprocessing.Pool() as pool:
        for _, counts in pool.imap(partial(simulate, without=arguments.without), seeds):
            totals += counts
    print(
        f"{len(seeds)} seeds pass:",
        ", ".join(f"{n:,} {name or 'sound calls'}" for name, n in totals.items()),
    )
