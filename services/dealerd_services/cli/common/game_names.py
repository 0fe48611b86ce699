"""Games as players name them: `PLO`, `NLHE`, `Limit Hold'em`, `Stud 8`."""

import re
from functools import cache
from typing import Final

from dealerd.poker import Limit, catalogue
from dealerd.runtime.errors import InvalidArgument
from dealerd_services.cli.common.ids import slug

_NICKNAMES: Final = {
    "holdem": "h he texas",
    "omaha": "o o4 omahahi omahahigh",
    "omaha-hi-lo": "o8 o8b omaha8 omahahl omahahighlow",
    "omaha-5": "o5 5cardomaha",
    "omaha-6": "o6 6cardomaha",
    "short-deck": "6+ 6plus 6+holdem",
    "seven-card-stud": "stud 7stud 7cardstud studhi",
    "stud-hi-lo": "stud8 studhl 7cardstudhilo",
    "five-card-stud": "5stud 5cardstud",
    "five-card-draw": "5draw 5cd 5carddraw",
    "2-7-triple-draw": "27td tripledraw",
    "2-7-single-draw": "27sd singledraw",
    "eight-game": "8game",
}
_LIMITS: Final = {
    Limit.NO_LIMIT: ("nolimit", "nl"),
    Limit.POT_LIMIT: ("potlimit", "pl"),
    Limit.FIXED_LIMIT: ("fixedlimit", "limit", "fl", "l"),
}


class ContraryLimit(InvalidArgument):
    """A game's name has another limit than the one that is asked for."""


def read_game(text: str, limit: Limit | None = None) -> tuple[str, Limit | None]:
    """The game's id, and the limit that its name or `limit` gives. An unknown name is kept."""
    written = _squeezed(text)
    if len(written) > 1 and written in _ids():
        return _ids()[written], limit
    for named, prefixes in _LIMITS.items():
        for prefix in prefixes:
            if written.startswith(prefix) and (game := _ids().get(written.removeprefix(prefix))):
                if limit not in (None, named):
                    raise ContraryLimit(f"{text!r} is played {named}, but limit is {limit}")
                return game, named
    return slug(text), limit


def game_id(text: str) -> str:
    """For commands to which the limit means nothing. An option that was left out stays so."""
    return text and read_game(text)[0]


def _squeezed(text: str) -> str:
    return re.sub(r"[\s\ufeff'’./_-]", "", text.lower())


@cache
def _ids() -> dict[str, str]:
    names = {name: game for game, names in _NICKNAMES.items() for name in names.split()}
    return names | {
        _squeezed(name): game.id for game in catalogue() for name in (game.name, game.id)
    }
