"""Holds the room to each hand, by "What a client checks" in docs/fairness.md.

A `Witness` notes what one viewer is sent, `TableMemory` what they sent themselves, and `check_hand`
gives the verdict. None of it does I/O. libs/js/src/checking is the same in JavaScript.
"""

from dealerd.client.checking.verdict import FinishedHand, Verdict

__all__ = ["FinishedHand", "Verdict"]
