"""The games that PHH has a code for."""

from typing import Final

from dealerd.poker.rules import Limit

CODES: Final = {
    "NT": ("holdem", Limit.NO_LIMIT),
    "NS": ("short-deck", Limit.NO_LIMIT),
    "PO": ("omaha", Limit.POT_LIMIT),
    "N2L1D": ("2-7-single-draw", Limit.NO_LIMIT),
    "FT": ("holdem", Limit.FIXED_LIMIT),
    "FO/8": ("omaha-hi-lo", Limit.FIXED_LIMIT),
    "F2L3D": ("2-7-triple-draw", Limit.FIXED_LIMIT),
    "FB": ("badugi", Limit.FIXED_LIMIT),
    "F7S": ("seven-card-stud", Limit.FIXED_LIMIT),
    "F7S/8": ("stud-hi-lo", Limit.FIXED_LIMIT),
    "FR": ("razz", Limit.FIXED_LIMIT),
}
