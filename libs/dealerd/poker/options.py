"""The options of the rule book: what each takes, where it applies, and what it changes."""

from collections.abc import Callable
from typing import Final, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from dealerd.poker.phases import Bet, BigBet, Deal, Draw, DrawLimit, Expose, Opener, Phase, Trade
from dealerd.poker.ranking import EIGHT_LOW, SHORT_DECK_TRIPS_HIGH
from dealerd.poker.refusals import BadConfiguration
from dealerd.poker.rules import Forced, Limit, Rules

_P = TypeVar("_P", Bet, Draw, Trade)

LARGEST_SIZE: Final = 10**15
"""The largest stake. A hundred times this, at each of ten seats, still fits 64 bits."""

_SWITCH: Final = ("off", "on")
_SYNONYMS: Final = {"true": "on", "yes": "on", "1": "on", "false": "off", "no": "off", "0": "off"}


class Option(Struct, frozen=True):
    """A house rule that a table may set. Its values travel as text."""

    name: str
    rule: str
    description: str
    values: tuple[str, ...] | range
    change: Callable[[Rules, str], Rules]
    """Called only with a value that is not the default."""
    default: Callable[[Rules], str] = lambda _: "off"
    applies: Callable[[Rules], bool] = lambda _: True
    needs: str = ""
    """Where it applies, in words."""

    def read(self, text: str) -> str:
        """The value as the option spells it, or `BadConfiguration`."""
        word = text.strip().lower()
        if isinstance(self.values, range):
            digits = word.isascii() and word.isdigit() and len(word) < 20
            if digits and int(word) in self.values:
                return str(int(word))
            legal = f"a whole number from {self.values[0]} to {self.values[-1]:,}"
        else:
            word = _SYNONYMS.get(word, word)
            for value in self.values:
                if value.lower() == word:
                    return value
            legal = " or ".join(self.values)
        raise BadConfiguration(self.rule, f"option {self.name} takes {legal}, not {text[:40]!r}")


def _phases(rules: Rules, kind: type[_P]) -> list[_P]:
    return [phase for phase in rules.phases if isinstance(phase, kind)]


def _with(rules: Rules, chosen: list[_P], **changes: object) -> Rules:
    """The rules with some of their phases changed."""

    def changed(phase: Phase) -> Phase:
        return replace(phase, **changes) if any(phase is one for one in chosen) else phase

    return replace(rules, phases=tuple(map(changed, rules.phases)))


def _has_blinds(rules: Rules) -> bool:
    return rules.forced is Forced.BLINDS


def _is_fixed(rules: Rules) -> bool:
    return rules.limit is Limit.FIXED_LIMIT


def _may_straddle(rules: Rules) -> bool:
    return _has_blinds(rules) and not _is_fixed(rules) and not rules.tournament


def _has_board(rules: Rules) -> bool:
    return any(isinstance(phase, Deal) and phase.board for phase in rules.phases)


def _add_low(rules: Rules, _: str) -> Rules:
    omaha = rules.showdown.high is not None and rules.showdown.high.omaha
    low = EIGHT_LOW.for_omaha() if omaha else EIGHT_LOW
    return replace(rules, showdown=replace(rules.showdown, low=low))


def _fourth_street(rules: Rules) -> list[Bet]:
    """The round with two upcards, which in five-card stud is third street (U7)."""
    return _phases(rules, Bet)[1:2]


def _roll_out(rules: Rules, value: str) -> Rules:
    cards = 4 if value == "all" else 3
    return replace(rules, phases=rules.phases + (Expose(1), Bet(big=True)) * cards)


def _unchanged(rules: Rules, _: str) -> Rules:
    """For options that `configure` reads itself."""
    return rules


BUTTON_STRADDLE: Final = Option(
    "button_straddle",
    "F10",
    "The player on the button may post two big blinds before the deal, and then acts last.",
    _SWITCH,
    lambda rules, _: replace(rules, button_straddle=True),
    applies=_may_straddle,
    needs="a no-limit or pot-limit cash game with two blinds",
)
RESTRADDLES: Final = Option(
    "restraddles",
    "F11",
    "How many players in turn may double a straddle. It needs the option straddle.",
    range(8),
    lambda rules, value: replace(rules, restraddles=int(value)),
    default=lambda _: "0",
    applies=_may_straddle,
    needs="a no-limit or pot-limit cash game with two blinds",
)
HAND_CAP: Final = Option(
    "hand_cap",
    "C5",
    "The most that one hand can cost a player, who is then treated as all-in; 0 for no cap.",
    range(LARGEST_SIZE + 1),
    lambda rules, value: replace(rules, hand_cap=int(value)),
    default=lambda _: "0",
    applies=lambda rules: not rules.tournament,
    needs="a cash game",
)

HOUSE_OPTIONS: Final = (
    Option(
        "button",
        "F3",
        "Whether the button may rest on an empty seat, so that nobody skips a blind.",
        ("dead", "moving"),
        lambda rules, _: replace(rules, moving_button=True),
        default=lambda _: "dead",
        applies=_has_blinds,
        needs="a game with two blinds",
    ),
    Option(
        "big_blind_ante",
        "F8",
        "The big blind alone pays the ante, by default one big blind.",
        _SWITCH,
        lambda rules, _: replace(rules, big_blind_ante=True),
        applies=_has_blinds,
        needs="a game with two blinds",
    ),
    Option(
        "straddle",
        "F9",
        "The player left of the big blind may post two big blinds before the deal.",
        _SWITCH,
        lambda rules, _: replace(rules, straddle=True),
        applies=_may_straddle,
        needs="a no-limit or pot-limit cash game with two blinds",
    ),
    BUTTON_STRADDLE,
    RESTRADDLES,
    HAND_CAP,
    Option(
        "cap",
        "B12",
        "How many bets and raises a fixed-limit round may have; 0 for no cap.",
        range(101),
        lambda rules, value: replace(rules, cap=int(value)),
        default=lambda rules: str(rules.cap),
        applies=_is_fixed,
        needs="fixed limit",
    ),
    Option(
        "uncap_heads_up",
        "B12",
        "The cap is lifted when only two players are left to bet.",
        _SWITCH,
        lambda rules, _: replace(rules, uncap_heads_up=True),
        applies=_is_fixed,
        needs="fixed limit",
    ),
    Option(
        "expose_all_in",
        "S4",
        "After an all-in, hands are turned up before the last cards are dealt.",
        _SWITCH,
        lambda rules, _: replace(rules, expose_all_in=False),
        default=lambda _: "on",
        applies=lambda rules: not rules.tournament,
        needs="a cash game",
    ),
    Option(
        "run_it_twice",
        "C3",
        "After an all-in, the players may agree to deal the rest of the board twice.",
        _SWITCH,
        lambda rules, _: replace(rules, run_it_twice=True),
        applies=lambda rules: _has_board(rules) and not rules.tournament,
        needs="a cash game with a board",
    ),
    Option(
        "showdown",
        "S5",
        "Whether the dealer mucks beaten hands, all are shown, or each player chooses in turn.",
        ("auto", "all", "in-turn"),
        lambda rules, value: replace(
            rules, show_all=value == "all", show_in_turn=value == "in-turn"
        ),
        default=lambda _: "auto",
    ),
)

ANTE: Final = Option(
    "ante",
    "F1",
    "What each player pays before the deal.",
    range(LARGEST_SIZE + 1),
    _unchanged,
    default=lambda _: "0",
)
BRING_IN: Final = Option(
    "bring_in",
    "U1",
    "The bring-in, by default half the small bet. With 0 the best upcard opens instead.",
    range(LARGEST_SIZE + 1),
    _unchanged,
    default=lambda _: "",
)
HANDS_PER_GAME: Final = Option(
    "hands_per_game",
    "V7",
    "How many hands of each game are dealt in turn; by default as many as the table has seats.",
    range(1, 1001),
    _unchanged,
    default=lambda _: "",
)
HI_LO: Final = Option(
    "hi_lo", "P4", "Half of each pot goes to the best low of eight or better.", _SWITCH, _add_low
)
TRIPS_BEAT_STRAIGHT: Final = Option(
    "trips_beat_straight",
    "H8",
    "Three of a kind beats a straight.",
    _SWITCH,
    lambda rules, _: replace(rules, showdown=replace(rules.showdown, high=SHORT_DECK_TRIPS_HIGH)),
)
FOURTH_STREET_BIG: Final = Option(
    "fourth_street_big",
    "U4",
    "When the big bet may be made on the second upcard. Tournaments default to off.",
    tuple(when.value for when in BigBet),
    lambda rules, value: _with(rules, _fourth_street(rules), big_option=BigBet(value)),
    default=lambda rules: str(_fourth_street(rules)[0].big_option or BigBet.OFF),
)
DEALER_BUTTON: Final = Option(
    "dealer_button",
    "U6",
    "A button moves round the table. The deal starts on its left, and so do ties of upcards.",
    _SWITCH,
    lambda rules, _: replace(rules, stud_button=True),
)
FORCED: Final = Option(
    "forced",
    "V2",
    "Whether antes or blinds start the pot.",
    (Forced.ANTE.value, Forced.BLINDS.value),
    lambda rules, value: replace(rules, forced=Forced(value)),
    default=lambda rules: rules.forced.value,
)
SECOND_OPENER: Final = Option(
    "second_opener",
    "V2",
    "Who opens after the draw: left of the button, the first bettor, or across from the dealer.",
    (Opener.LEFT.value, Opener.FIRST_BETTOR.value, Opener.ACROSS.value),
    lambda rules, value: _with(rules, _phases(rules, Bet)[1:], opener=Opener(value)),
    default=lambda rules: _phases(rules, Bet)[1].opener.value,
)
MAX_ANTES: Final = Option(
    "max_antes",
    "V3",
    "How many deals cost an ante and need openers, before one is free and open to any hand.",
    range(1, 11),
    lambda rules, value: _with(rules, _phases(rules, Bet)[:1], jacks_to_open=int(value)),
    default=lambda rules: str(_phases(rules, Bet)[0].jacks_to_open),
)
TRADE_LAPS: Final = Option(
    "trade_laps",
    "V5",
    "How many times at most the trading goes round the table.",
    range(1, 11),
    lambda rules, value: _with(rules, _phases(rules, Trade), laps=int(value)),
    default=lambda rules: str(_phases(rules, Trade)[0].laps),
)
ROLL_OUT: Final = Option(
    "roll_out",
    "V6",
    "Three more cards are turned up one by one, or all four, each followed by a betting round.",
    (*_SWITCH, "all"),
    _roll_out,
)


def draw_option(*limits: DrawLimit) -> Option:
    """The `draw` option of a game that offers these limits."""
    return Option(
        "draw",
        "D4",
        "How many cards may be drawn. 3A is three, or four when an ace is kept.",
        tuple(limit.value for limit in limits),
        lambda rules, value: _with(rules, _phases(rules, Draw), limit=DrawLimit(value)),
        default=lambda rules: _phases(rules, Draw)[0].limit.value,
    )
