"""Test the output of `dealerd rng`: chi-square on its decks, and dieharder on its bytes."""

import argparse
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import factorial, sqrt
from statistics import NormalDist

from dealerd.poker.cards import FULL_DECK, parse_card

RNG = [sys.executable, "-m", "dealerd_services.cli", "rng"]
SIGNIFICANCE = 1e-6
FEWEST_DECKS = 15_000  # five for each cell of the largest test
# The quick ones among the tests that dieharder rates as good.
DIEHARDER_TESTS = (0, 1, 3, 4, 8, 9, 10, 11, 12, 15, 100, 101, 102, 204, 206)
DIEHARDER_SECONDS = 600


@dataclass(frozen=True)
class ChiSquare:
    name: str
    statistic: float
    freedom: int

    @property
    def p_value(self) -> float:
        """By the Wilson-Hilferty approximation, which is close for this many degrees of freedom."""
        variance = 2 / (9 * self.freedom)
        spread = NormalDist(1 - variance, sqrt(variance))
        return 1 - spread.cdf((self.statistic / self.freedom) ** (1 / 3))

    @property
    def passed(self) -> bool:
        """Counts that are too even fail as well."""
        return SIGNIFICANCE < self.p_value < 1 - SIGNIFICANCE


def pearson(outcomes: Iterable[object], cells: int) -> float:
    """Pearson's statistic for equally likely cells."""
    counts = Counter(outcomes).values()
    total = sum(counts)
    return cells * sum(count * count for count in counts) / total - total


def chi_squares(decks: Sequence[Sequence[int]]) -> list[ChiSquare]:
    size = len(FULL_DECK)
    pairs = size * (size - 1)
    orders = factorial(5)
    places = (place * size + card for deck in decks for place, card in enumerate(deck))
    # A deck fills each row and each column once, which inflates the statistic by 52/51.
    by_place = pearson(places, size * size) * (size - 1) / size
    top = pearson((tuple(deck[:2]) for deck in decks), pairs)
    bottom = pearson((tuple(deck[-2:]) for deck in decks), pairs)
    lowest = pearson((tuple(sorted(range(5), key=deck.index)) for deck in decks), orders)
    return [
        ChiSquare("each card in each place", by_place, (size - 1) ** 2),
        ChiSquare("the top two cards", top, pairs - 1),
        ChiSquare("the bottom two cards", bottom, pairs - 1),
        ChiSquare("the order of five cards", lowest, orders - 1),
    ]


def run_chi_squares(count: int) -> bool:
    with subprocess.Popen([*RNG, "--decks", str(count)], stdout=subprocess.PIPE, text=True) as rng:
        decks = [bytes(map(parse_card, line.split())) for line in rng.stdout]
    if len(decks) != count or any(tuple(sorted(deck)) != FULL_DECK for deck in decks):
        sys.exit(f"`dealerd rng` did not print {count} whole decks")

    results = chi_squares(decks)
    print(f"Chi-square on {count:,} decks")
    for result in results:
        print(
            f"{result.name:>28}  {result.statistic:8.1f} on {result.freedom:4} degrees of freedom"
            f"  p = {result.p_value:.4f}  {'PASSED' if result.passed else 'FAILED'}"
        )
    return all(result.passed for result in results)


def run_dieharder_test(number: int, samples: int) -> list[list[str]]:
    """The rows of one test's report. Generator 200 is standard input."""
    command = ["dieharder", "-g", "200", "-d", str(number), "-p", str(samples)]
    with subprocess.Popen([*RNG, "--bytes"], stdout=subprocess.PIPE) as rng:
        try:
            report = subprocess.check_output(
                command, stdin=rng.stdout, text=True, timeout=DIEHARDER_SECONDS
            )
        except subprocess.SubprocessError as error:
            sys.exit(f"dieharder test {number} did not finish: {error}")
        finally:
            rng.terminate()
    rows = ([cell.strip() for cell in line.split("|")] for line in report.splitlines())
    results = [row for row in rows if row[-1] in ("PASSED", "WEAK", "FAILED")]
    if not results:
        sys.exit(f"dieharder test {number} gave no result:\n{report}")
    return results


def run_dieharder(samples: int) -> bool:
    print(f"dieharder with {samples} samples a test (one result in 100 is WEAK by chance)")
    verdicts: Counter[str] = Counter()
    for number in DIEHARDER_TESTS:
        for name, *_, p_value, verdict in run_dieharder_test(number, samples):
            print(f"{name:>28}  p = {p_value}  {verdict}", flush=True)
            verdicts[verdict] += 1
    print(f"{verdicts['PASSED']} passed, {verdicts['WEAK']} weak, {verdicts['FAILED']} failed")
    return not verdicts["FAILED"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decks", type=int, default=200_000, help="decks for the chi-square tests")
    # With few samples dieharder flags good generators: with 20, a tenth of /dev/urandom's results.
    parser.add_argument("--samples", type=int, default=100, help="samples for each dieharder test")
    parser.add_argument("--no-dieharder", action="store_true", help="run only the chi-square tests")
    arguments = parser.parse_args()
    if arguments.decks < FEWEST_DECKS or arguments.samples < 1:
        parser.error(f"the tests need at least {FEWEST_DECKS} decks and one sample")
    if not arguments.no_dieharder and not shutil.which("dieharder"):
        sys.exit("dieharder is missing: `apt-get install dieharder`, or pass --no-dieharder")

    passed = run_chi_squares(arguments.decks)
    if not arguments.no_dieharder:
        passed &= run_dieharder(arguments.samples)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
