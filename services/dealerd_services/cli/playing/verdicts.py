"""The verdicts on hands, in words."""

from collections import Counter
from collections.abc import Iterator

from dealerd.client import FinishedHand, Verdict
from dealerd.formats.pledge_messages import receipt_from_proto
from dealerd.formats.story import printable

_RECEIPT_DIGITS = 12


def verdict_line(hand: FinishedHand) -> tuple[str, str]:
    """The words and their colour."""
    if hand.verdict is Verdict.CAUGHT:
        return printable(f"CAUGHT: {hand.problem}"), "bold red"
    if hand.verdict is Verdict.UNCHECKED:
        return printable(f"Could not be fully checked: {hand.problem}"), "yellow"
    cut = ", with your cut" if hand.own_cut else ""
    head = receipt_from_proto(hand.summary.receipt).hash.hex()[:_RECEIPT_DIGITS]
    return f"Verified{cut}. Receipt {head}", "green"


def doubt_lines(doubts: Counter[str]) -> Iterator[str]:
    for why, hands in doubts.most_common():
        yield printable(f"{hands:,} could not be fully checked: {why}.")
