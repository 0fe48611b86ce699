"""A table's own mix, and dealer's choice (V9)."""

from collections import Counter

import pytest

from dealerd.api.v1.events_pb2 import POST_KIND_LIVE_POST
from dealerd.api.v1.tables_pb2 import BombPot
from dealerd.runtime.errors import Refused
from dealerd_services.table.play import commands
from dealerd_services.table.play.config_messages import cash_config_from
from tests.support.club import table_config
from tests.support.memory_table import MemoryTable
from tests.support.mixes import choose, mix_settings, mix_table


def play(table, hands):
    """Gives how each started."""
    numbers = [table.finish(folding=True).summary.number for _ in range(hands)]
    return [started for started in table.told("hand_started") if started.number in numbers]


def games(table, hands):
    return [started.game_id for started in play(table, hands)]


def turns(table, hands):
    return [(started.mix_turn.chooser_seat, started.game_id) for started in play(table, hands)]


def coming(table):
    told = table.snapshot().next_game
    assert told == [each.next_game for each in table.updates() if each.HasField("next_game")][-1]
    return told.game.game_id, told.chooser_seat, told.hands_before


def update(table, game, **settings):
    config = table_config(game, min_buy_in=1, max_buy_in=0, **settings)
    table.manage(commands.Update, cash_config_from(table.id, config))


def test_v9_games_come_in_order_through_a_void_and_a_failover():
    with mix_table("holdem, razz", hands=2) as table:
        assert games(table, 1) == ["holdem"]
        table.manage(commands.Void, table.start().number)
        assert games(table, 2) == ["holdem", "razz"]
        table.start()
        table.fail_over()
        assert coming(table) == ("holdem", 0, 0)
        assert games(table, 2) == ["razz", "holdem"]


def test_e64_the_choice_goes_left_and_a_player_who_names_none_gets_the_first_game():
    with mix_table("holdem, omaha, razz", hands=2, choice=True, players=3) as table:
        table.start()
        assert coming(table) == ("holdem", 2, 1)
        choose(table, "p2", "razz")
        choose(table, "p1", "omaha")
        assert coming(table) == ("razz", 2, 1)
        table.fail_over()
        assert turns(table, 8) == [
            *[(1, "holdem")] * 2,
            *[(2, "razz")] * 2,
            *[(3, "holdem")] * 2,
            *[(1, "omaha")] * 2,
        ]


def test_v9_a_choice_can_change_until_the_turn_starts_and_the_turn_outlasts_its_chooser():
    with mix_table("holdem, omaha, razz", hands=2, choice=True, players=3) as table:
        choose(table, "p2", "omaha")
        choose(table, "p3", "omaha")
        play(table, 2)
        choose(table, "p2", "razz")
        choose(table, "p3", "")
        assert table.start().game_id == "razz"
        choose(table, "p2", "omaha")
        table.ask("p2", commands.Leave, True)
        assert turns(table, 3) == [(2, "razz"), (2, "razz"), (3, "holdem")]


def test_v9_a_player_who_sits_out_is_passed_over_and_a_seat_keeps_no_choice():
    with mix_table("holdem, razz", choice=True, players=3) as table:
        table.start()
        choose(table, "p2", "razz")
        table.ask("p2", commands.SitOut)
        assert coming(table) == ("holdem", 3, 0)
        assert [seat for seat, _ in turns(table, 3)] == [1, 3, 1]
        table.ask("p2", commands.Leave)
        table.sit("p4", 1000, 2)
        assert not table.seat(2).HasField("chosen_game")


def test_v9_no_hand_waits_for_a_choice():
    def starts(table):
        with table:
            play(table, 3)
            return [each.time for each in table.updates() if each.HasField("turns")]

    assert starts(mix_table("holdem, razz", choice=True)) == starts(MemoryTable())


@pytest.mark.parametrize(
    ("player", "game", "words"),
    [
        ("p1", "omaha", "choose one of nl holdem, fl holdem, fl razz"),
        ("p1", "nl razz", "does not deal that game"),
        ("p1", "holdem", "name the limit too: choose one of nl holdem, fl holdem"),
        ("stranger", "razz", "has no seat"),
    ],
)
def test_a_choice_that_cannot_stand_is_refused_and_the_last_one_holds(player, game, words):
    with mix_table("holdem, fl holdem, razz", choice=True) as table:
        choose(table, "p1", "fl holdem")
        before = table.seat(1).chosen_game
        with pytest.raises(Refused, match=words):
            choose(table, player, game)
        assert table.seat(1).chosen_game == before


def test_nobody_chooses_where_the_games_come_in_order():
    with mix_table("holdem, razz") as table, pytest.raises(Refused) as refused:
        choose(table, "p1", "razz")
    assert refused.value.reason == "NOT_DEALERS_CHOICE"


def test_v9_a_game_that_is_taken_off_the_list_ends_its_turn_and_is_chosen_no_more():
    with mix_table("holdem, razz", hands=3, choice=True) as table:
        choose(table, "p1", "razz")
        choose(table, "p2", "razz")
        assert turns(table, 4)[-1] == (2, "razz")
        update(table, "mix", **mix_settings("omaha, holdem", hands=3, choice=True))
        assert turns(table, 1) == [(1, "omaha")]
        update(table, "holdem")
        assert not table.snapshot().HasField("next_game")
        assert not play(table, 1)[0].HasField("mix_turn")


@pytest.mark.parametrize("other", ["razz", "heinz-57", "short-deck"])
@pytest.mark.parametrize("players", [2, 4])
def test_e65_the_blinds_wait_so_each_pays_them_as_often(other, players):
    with mix_table(f"holdem, {other}", players=players) as table:
        starts = play(table, 2 * players)
    for seat in ("button", "small_blind_seat", "big_blind_seat"):
        counts = Counter(getattr(started, seat) for started in starts[::2])
        assert counts == dict.fromkeys(range(1, players + 1), 1)
    if other != "razz":
        buttons = [started.button for started in starts]
        assert buttons[1::2] == [button % players + 1 for button in buttons[::2]]


@pytest.mark.parametrize(
    ("game", "settings"), [("heinz-57", {}), ("mix", mix_settings("heinz-57, short-deck"))]
)
def test_v9_the_button_goes_on_when_the_games_with_blinds_are_taken_away(game, settings):
    with mix_table("holdem, heinz-57", players=4) as table:
        last = play(table, 2)[-1]
        update(table, game, **settings)
        assert play(table, 1)[0].button == last.button % 4 + 1


def test_v9_a_newcomer_plays_an_ante_game_at_once_and_still_owes_the_blind():
    with mix_table("holdem, heinz-57", hands=2, players=3) as table:
        play(table, 2)
        table.sit("p4", 1000)
        first, second = play(table, 2)
        assert (len(first.players), second.button) == (4, first.button % 4 + 1)
        assert table.seat(4).owes_blinds
        blinds = [started.big_blind_seat for started in play(table, 2)]
        posts = [post.seat for post in table.told("posted") if post.kind == POST_KIND_LIVE_POST]
        assert 4 in blinds + posts


def test_a_bomb_pot_is_a_hand_of_its_turn():
    with mix_table("holdem, omaha", hands=2, bomb_pot=BombPot(every=3, ante=20)) as table:
        assert games(table, 5) == ["holdem", "holdem", "omaha-bomb-pot", "omaha", "holdem"]
