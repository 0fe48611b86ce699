"""Cheats with the games of a table's own mix (V8, V9)."""

from unittest.mock import patch

from dealerd.poker import Limit, MixGame, Stakes
from dealerd.poker.own_mixes import MixTurn
from dealerd_services.table.play import mixes
from tests.house.cheats.plays import cheat
from tests.house.script import script_of
from tests.support.mixes import choose, mix_table, named, rotation

HOLDEM, OMAHA = MixGame("holdem", Limit.NO_LIMIT), MixGame("omaha", Limit.POT_LIMIT)


def with_last_turn(turn, *, after=1, hands=1, choice=True, rules=None):
    """p1 has chosen Omaha, and the others nothing."""
    with mix_table("holdem, omaha, razz", hands, choice, players=3) as table:
        table.start()
        if choice:
            choose(table, "p1", "omaha")
        for _ in range(after):
            table.finish()
        next_rules = (lambda _: rules) if rules else mixes.next_rules
        with patch.multiple(mixes, next_turn=lambda _: turn, next_rules=next_rules):
            table.finish()
        return script_of(table)


@cheat("caught", "not the one that seat 1 chose")
def ignores_the_players_choice_of_game():
    return with_last_turn(MixTurn(HOLDEM, chooser=1), after=3)


@cheat("caught", "not the one that seat 2 chose")
def chooses_a_game_for_a_player_who_named_none():
    return with_last_turn(MixTurn(OMAHA, chooser=2))


@cheat("caught", "chooser that was due")
def passes_over_the_players_turn_to_choose():
    return with_last_turn(MixTurn(HOLDEM, chooser=2), after=3)


@cheat("caught", "chooser that was due")
def lets_an_empty_seat_choose():
    return with_last_turn(MixTurn(HOLDEM, chooser=5), after=3)


@cheat("caught", "chooser that was due")
def cuts_a_games_turn_short():
    return with_last_turn(MixTurn(OMAHA), hands=2, choice=False)


@cheat("caught", "whose turn it was")
def draws_a_games_turn_out():
    return with_last_turn(MixTurn(HOLDEM, hand=2), choice=False)


@cheat("caught", "game or the chooser that was due")
def skips_a_game_of_the_mix():
    return with_last_turn(MixTurn(named("fl razz")), choice=False)


@cheat("caught", "whose turn it was")
def announces_one_game_and_deals_another():
    return with_last_turn(MixTurn(OMAHA), choice=False, rules=rules_of("holdem"))


@cheat("caught", "the table's")
def deals_a_game_that_is_not_listed():
    return with_last_turn(MixTurn(OMAHA), choice=False, rules=rules_of("pineapple"))


def rules_of(game):
    return rotation([game, "razz"], Stakes(big_blind=10)).games[0]
