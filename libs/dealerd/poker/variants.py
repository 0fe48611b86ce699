"""Every game that tables deal (section V of the rules)."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Final

from dealerd.poker.games import Game, Mix
from dealerd.poker.options import (
    ANTE,
    BRING_IN,
    DEALER_BUTTON,
    FORCED,
    FOURTH_STREET_BIG,
    HI_LO,
    MAX_ANTES,
    ROLL_OUT,
    SECOND_OPENER,
    TRADE_LAPS,
    TRIPS_BEAT_STRAIGHT,
    draw_option,
)
from dealerd.poker.phases import (
    Bet,
    BigBet,
    Deal,
    Discard,
    Draw,
    DrawLimit,
    Expose,
    Opener,
    Pass,
    Phase,
    Showdown,
    Trade,
)
from dealerd.poker.ranking import (
    ACE_TO_FIVE,
    BADUGI,
    DEUCE_TO_SEVEN,
    EIGHT_LOW,
    HIGH,
    SHORT_DECK_HIGH,
)
from dealerd.poker.rules import Forced, Limit

SMALL: Final = Bet()
BIG: Final = Bet(big=True)
FLOP: Final = Deal(board=3, street="flop")
TURN: Final = Deal(board=1, street="turn")
RIVER: Final = Deal(board=1, street="river")
COMMUNITY: Final = (FLOP, SMALL, TURN, BIG, RIVER, BIG)
SEVENTH_STREET: Final = Deal(down=1, street="seventh street")
THREE_DRAWS: Final = (Draw(), SMALL, Draw(), BIG, Draw(), BIG)
KEEP_FIVE: Final = (Discard(2), Expose(1), BIG)
_ORDINALS: Final = {2: "second", 3: "third", 4: "fourth", 5: "fifth", 6: "sixth"}


def _stud(
    down: int, last: Deal | None = None, big_option: BigBet | None = None
) -> tuple[Phase, ...]:
    """Four streets with an upcard, the first of them with the hole cards, and perhaps one more."""
    first, second, third, fourth = (f"{_ORDINALS[down + up]} street" for up in (1, 2, 3, 4))
    big = Bet(big=True, opener=Opener.UPCARDS)
    return (
        *(Deal(down=down, up=1, street=first), Bet(opener=Opener.UPCARDS)),
        *(Deal(up=1, street=second), Bet(opener=Opener.UPCARDS, big_option=big_option)),
        *(Deal(up=1, street=third), big),
        *(Deal(up=1, street=fourth), big),
        *((last, big) if last else ()),
    )


_GAMES: Final = (
    Game(
        "holdem",
        "Texas Hold'em",
        "Two hole cards and five on the board; any five of the seven play.",
        seats=10,
        phases=(Deal(down=2), SMALL, *COMMUNITY),
        showdown=Showdown(HIGH),
        limit=Limit.NO_LIMIT,
        options=(ANTE,),
    ),
    Game(
        "omaha",
        "Omaha",
        "Four hole cards, of which exactly two play with three from the board.",
        seats=10,
        phases=(Deal(down=4), SMALL, *COMMUNITY),
        showdown=Showdown(HIGH.for_omaha()),
        limit=Limit.POT_LIMIT,
    ),
    Game(
        "omaha-hi-lo",
        "Omaha Hi/Lo",
        "Omaha, with half the pot for the best low of eight or better.",
        seats=10,
        phases=(Deal(down=4), SMALL, *COMMUNITY),
        showdown=Showdown(HIGH.for_omaha(), EIGHT_LOW.for_omaha()),
    ),
    Game(
        "omaha-5",
        "Five-Card Omaha",
        "Omaha with five hole cards.",
        seats=8,
        phases=(Deal(down=5), SMALL, *COMMUNITY),
        showdown=Showdown(HIGH.for_omaha()),
        limit=Limit.POT_LIMIT,
        options=(HI_LO,),
    ),
    Game(
        "omaha-6",
        "Six-Card Omaha",
        "Omaha with six hole cards.",
        seats=7,
        phases=(Deal(down=6), SMALL, *COMMUNITY),
        showdown=Showdown(HIGH.for_omaha()),
        limit=Limit.POT_LIMIT,
        options=(HI_LO,),
    ),
    Game(
        "short-deck",
        "Short Deck Hold'em",
        "Hold'em with the 36 cards from six to ace, where a flush beats a full house.",
        seats=9,
        phases=(Deal(down=2), SMALL, *COMMUNITY),
        showdown=Showdown(SHORT_DECK_HIGH),
        limit=Limit.NO_LIMIT,
        forced=Forced.BUTTON_BLIND,
        options=(TRIPS_BEAT_STRAIGHT,),
    ),
    Game(
        "pineapple",
        "Pineapple",
        "Hold'em with three hole cards, one of them discarded before the flop.",
        seats=10,
        phases=(Deal(down=3), SMALL, Discard(1), *COMMUNITY),
        showdown=Showdown(HIGH),
        limit=Limit.NO_LIMIT,
    ),
    Game(
        "crazy-pineapple",
        "Crazy Pineapple",
        "Hold'em with three hole cards, one of them discarded after the betting on the flop.",
        seats=10,
        phases=(Deal(down=3), SMALL, FLOP, SMALL, Discard(1), TURN, BIG, RIVER, BIG),
        showdown=Showdown(HIGH),
        options=(HI_LO,),
    ),
    Game(
        "seven-card-stud",
        "Seven-Card Stud",
        "Three cards down and four up, with no board; the best five win.",
        seats=8,
        phases=_stud(down=2, last=SEVENTH_STREET, big_option=BigBet.PAIR),
        showdown=Showdown(HIGH),
        forced=Forced.ANTE,
        options=(FOURTH_STREET_BIG,),
    ),
    Game(
        "stud-hi-lo",
        "Stud Hi/Lo",
        "Seven-card stud, with half the pot for the best low of eight or better.",
        seats=8,
        phases=_stud(down=2, last=SEVENTH_STREET),
        showdown=Showdown(HIGH, EIGHT_LOW),
        forced=Forced.ANTE,
    ),
    Game(
        "razz",
        "Razz",
        "Seven-card stud for low: aces are low, and straights and flushes do not count.",
        seats=8,
        phases=_stud(down=2, last=SEVENTH_STREET),
        showdown=Showdown(low=ACE_TO_FIVE),
        forced=Forced.ANTE,
    ),
    Game(
        "five-card-stud",
        "Five-Card Stud",
        "One card down and four up, with a betting round after each upcard.",
        seats=10,
        phases=_stud(down=1),
        showdown=Showdown(HIGH),
        forced=Forced.ANTE,
        options=(BRING_IN, DEALER_BUTTON, FOURTH_STREET_BIG),
    ),
    Game(
        "five-card-draw",
        "Five-Card Draw",
        "Five cards down and one draw.",
        seats=8,
        phases=(Deal(down=5), SMALL, Draw(), BIG),
        showdown=Showdown(HIGH),
        options=(
            FORCED,
            SECOND_OPENER,
            draw_option(DrawLimit.ANY, DrawLimit.THREE, DrawLimit.THREE_OR_ACE),
        ),
    ),
    Game(
        "heinz-57",
        "Heinz 57",
        "Five-card draw with fives and sevens wild.",
        seats=8,
        phases=(Deal(down=5), SMALL, Draw(DrawLimit.THREE_OR_ACE_OR_WILD), BIG),
        showdown=Showdown(HIGH.with_wild("57")),
        forced=Forced.ANTE,
        options=(FORCED, SECOND_OPENER),
    ),
    Game(
        "dr-pepper",
        "Dr. Pepper",
        "Five-card draw with tens, twos and fours wild.",
        seats=6,
        phases=(Deal(down=5), SMALL, Draw(DrawLimit.THREE), Bet(big=True, opener=Opener.ACROSS)),
        showdown=Showdown(HIGH.with_wild("24T")),
        forced=Forced.ANTE,
        options=(FORCED, SECOND_OPENER),
    ),
    Game(
        "jacks-or-better",
        "Jacks or Better",
        "Five-card draw in which the first bet needs a pair of jacks, or else all ante again.",
        seats=8,
        phases=(
            Deal(down=5),
            Bet(jacks_to_open=3),
            Draw(),
            Bet(big=True, opener=Opener.FIRST_BETTOR),
        ),
        showdown=Showdown(HIGH),
        forced=Forced.ANTE,
        options=(MAX_ANTES, FORCED),
    ),
    Game(
        "honky-tonk",
        "Honky Tonk",
        "Five-card draw split between high, with threes wild, and low, with kings wild.",
        seats=8,
        phases=(Deal(down=5), SMALL, Draw(DrawLimit.THREE_OR_ACE), BIG),
        showdown=Showdown(HIGH.with_wild("3"), ACE_TO_FIVE.with_wild("K")),
        forced=Forced.ANTE,
        options=(FORCED, SECOND_OPENER),
    ),
    Game(
        "seven-card-draw",
        "Seven-Card Draw",
        "Seven cards down and a draw of up to four; the best five win.",
        seats=6,
        phases=(Deal(down=7), SMALL, Draw(DrawLimit.FOUR), BIG),
        showdown=Showdown(HIGH),
        forced=Forced.ANTE,
        options=(
            FORCED,
            SECOND_OPENER,
            draw_option(DrawLimit.FOUR, DrawLimit.ANY, DrawLimit.THREE_OR_ACE),
        ),
    ),
    Game(
        "six-back",
        "Six Back",
        "Six cards down, and a draw that brings back one card fewer than was discarded.",
        seats=8,
        phases=(Deal(down=6), SMALL, Draw(DrawLimit.FOUR, forfeit=1), BIG),
        showdown=Showdown(HIGH),
        forced=Forced.ANTE,
        options=(FORCED, SECOND_OPENER),
    ),
    Game(
        "trees",
        "Trees",
        "Five cards down, and instead of drawing the players trade unseen cards.",
        seats=10,
        phases=(Deal(down=5), SMALL, Trade(), BIG),
        showdown=Showdown(HIGH),
        forced=Forced.ANTE,
        options=(FORCED, SECOND_OPENER, TRADE_LAPS),
    ),
    Game(
        "anaconda",
        "Anaconda",
        "Seven cards down; pass three, two and one to the left, keep five and turn one up.",
        seats=7,
        phases=(Deal(down=7), SMALL, Pass(3), SMALL, Pass(2), BIG, Pass(1), BIG, *KEEP_FIVE),
        showdown=Showdown(HIGH),
        forced=Forced.ANTE,
        options=(ROLL_OUT,),
    ),
    Game(
        "2-7-triple-draw",
        "2-7 Triple Draw",
        "Three draws for the worst high hand: aces are high, and straights and flushes count.",
        seats=6,
        phases=(Deal(down=5), SMALL, *THREE_DRAWS),
        showdown=Showdown(low=DEUCE_TO_SEVEN),
    ),
    Game(
        "2-7-single-draw",
        "2-7 Single Draw",
        "One draw for the worst high hand: aces are high, and straights and flushes count.",
        seats=7,
        phases=(Deal(down=5), SMALL, Draw(), BIG),
        showdown=Showdown(low=DEUCE_TO_SEVEN),
        limit=Limit.NO_LIMIT,
        options=(ANTE,),
    ),
    Game(
        "badugi",
        "Badugi",
        "Four cards and three draws, for the lowest cards of different ranks and suits.",
        seats=8,
        phases=(Deal(down=4), SMALL, *THREE_DRAWS),
        showdown=Showdown(low=BADUGI),
    ),
)
GAMES: Final[Mapping[str, Game]] = MappingProxyType({game.id: game for game in _GAMES})

_HORSE: Final = tuple(
    (GAMES[game], Limit.FIXED_LIMIT)
    for game in ("holdem", "omaha-hi-lo", "razz", "seven-card-stud", "stud-hi-lo")
)
_MIXES: Final = (
    Mix(
        "horse",
        "H.O.R.S.E.",
        "Hold'em, Omaha hi/lo, razz, stud and stud hi/lo in turn, all at fixed limit.",
        _HORSE,
    ),
    Mix(
        "eight-game",
        "Eight-Game",
        "Triple draw, the H.O.R.S.E. games, no-limit hold'em and pot-limit Omaha in turn.",
        (
            (GAMES["2-7-triple-draw"], Limit.FIXED_LIMIT),
            *_HORSE,
            (GAMES["holdem"], Limit.NO_LIMIT),
            (GAMES["omaha"], Limit.POT_LIMIT),
        ),
    ),
)
MIXES: Final[Mapping[str, Mix]] = MappingProxyType({mix.id: mix for mix in _MIXES})
