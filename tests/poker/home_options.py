"""A game's options, parted into the home games' values and the rest, for seeded tables."""

from msgspec.structs import replace

from dealerd.poker import game_info

# None stands for every value.
_IN_EVERY_GAME = {"showdown": None}
_BY_GAME = {
    "five-card-stud": {"dealer_button": None, "fourth_street_big": None},
    "jacks-or-better": dict.fromkeys(["forced", "button", "big_blind_ante", "straddle"]),
    "seven-card-draw": {"draw": ("3A",)},
    "anaconda": {"roll_out": ("all",)},
}


def with_home_values(game):
    home = _IN_EVERY_GAME | _BY_GAME.get(game, {})
    for option in game_info(game).options:
        if option.name in home:
            yield replace(option, values=home[option.name] or option.values)


def without_home_values(game):
    home = _IN_EVERY_GAME | _BY_GAME.get(game, {})
    for option in game_info(game).options:
        if option.name not in home:
            yield option
        elif added := home[option.name]:
            yield replace(option, values=tuple(v for v in option.values if v not in added))
