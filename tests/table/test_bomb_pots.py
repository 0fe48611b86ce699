"""Bomb pots at a table: when they come, who plays them, and what they leave (C6, C7, P6)."""

import pytest

from dealerd.api.v1 import events_pb2
from dealerd.api.v1.tables_pb2 import BombPot, Preferences, Rake
from dealerd.api.v1.updates_pb2 import TableUpdate
from dealerd.formats.phh import read_sections, replay_hand, write_hand
from dealerd.formats.story import tell
from dealerd.poker.bomb_pots import BOMB_POTS, USUAL_GAMES
from dealerd_services.table.api.streams.hand_describer import HandDescriber
from dealerd_services.table.play import commands
from dealerd_services.table.play.config_messages import tournament_config_from
from dealerd_services.table.refusals import BadConfig
from tests.support.club import table_config, told
from tests.support.mixes import mix_table
from tests.trackers.reading import export, finishing_stacks, stacks_by_the_text

SOME_KINDS = ("short-deck-bomb-pot", "omaha-hi-lo-double-bomb-pot", "pineapple-double-bomb-pot")
DOUBLE = BombPot(every=1, ante=20, boards=2)


def starts(table, hands):
    return [told(table.finish(folding=True).updates, "hand_started")[0] for _ in range(hands)]


def posts(hand):
    return {(post.seat, post.kind, post.amount) for post in told(hand.updates, "posted")}


def test_e60_the_blinds_wait_and_the_button_of_bomb_pots_goes_round(memory_table):
    table = memory_table(players=4, bomb_pot=BombPot(every=3, ante=20))
    dealt = starts(table, 4)
    table.fail_over()
    dealt += starts(table, 11)
    bombs = [start for start in dealt if start.game_id == "holdem-bomb-pot"]
    assert [(s.number, s.button) for s in bombs] == [(3, 1), (6, 2), (9, 3), (12, 4), (15, 1)]
    assert not any(start.small_blind_seat or start.big_blind_seat for start in bombs)
    blinds = [start.big_blind_seat for start in dealt if start not in bombs]
    assert blinds == [(blinds[0] + hand - 1) % 4 + 1 for hand in range(10)]
    assert table.problems() == []


def test_c7_the_button_goes_round_where_a_mix_leaves_bomb_pots_out(memory_table):
    table = mix_table("holdem,razz", table=memory_table, bomb_pot=BombPot(every=1, ante=20))
    assert [start.button for start in starts(table, 5)] == [1, 0, 2, 0, 1]


def test_c7_the_button_goes_on_to_the_left_when_players_change_or_a_hand_is_void(memory_table):
    table = memory_table(players=4, bomb_pot=BombPot(every=1, ante=20))
    starts(table, 1)
    table.turn()
    table.ask("p1", commands.SitOut)
    assert [start.button for start in starts(table, 1)] == [2]
    assert table.start().button == 3
    table.manage(commands.Void, 3)
    assert table.start().button == 3


def test_c7_who_sits_out_a_bomb_pot_owes_nothing(memory_table):
    table = memory_table(players=4, bomb_pot=BombPot(every=2, ante=20))
    first = table.start()
    table.finish()
    dodger = first.big_blind_seat % 4 + 1
    table.ask(f"p{dodger}", commands.SitOut)
    assert dodger not in {seat for seat, _, _ in posts(table.finish())}
    table.ask(f"p{dodger}", commands.SitIn)
    assert not table.seat(dodger).owes_blinds
    assert posts(table.finish()) == {
        (first.big_blind_seat, events_pb2.POST_KIND_SMALL_BLIND, 5),
        (dodger, events_pb2.POST_KIND_BIG_BLIND, 10),
    }


def test_c7_who_waits_for_the_big_blind_plays_a_bomb_pot_and_waits_on(memory_table):
    table = memory_table(players=3, bomb_pot=BombPot(every=2, ante=20))
    table.turn()
    table.sit("p4", 1000, 4, Preferences(wait_for_big_blind=True))
    table.finish()
    assert posts(table.finish()) == {(seat, events_pb2.POST_KIND_ANTE, 20) for seat in range(1, 5)}
    assert table.seat(4).owes_blinds


def test_c6_a_void_bomb_pot_is_not_dealt_again(memory_table):
    table = memory_table(bomb_pot=BombPot(every=2, ante=20))
    table.finish()
    table.turn()
    before = [player.starting_stack for player in table.start().players]
    table.manage(commands.Void, 2)
    start = table.start()
    assert (start.game_id, [player.starting_stack for player in start.players]) == (
        "holdem",
        before,
    )


def test_c6_in_a_mix_a_game_with_no_board_has_no_bomb_pot(memory_table):
    table = memory_table(
        "horse", options={"hands_per_game": "2"}, bomb_pot=BombPot(every=2, ante=9)
    )
    assert [start.game_id for start in starts(table, 6)] == [
        *("holdem", "holdem-bomb-pot", "omaha-hi-lo", "omaha-hi-lo-bomb-pot", "razz", "razz")
    ]


def test_c6_a_tournament_has_none():
    with pytest.raises(BadConfig, match="needs a cash game"):
        tournament_config_from("t", table_config("holdem", bomb_pot=DOUBLE))


def test_p6_two_boards_outlast_a_failover_and_are_told_apart(memory_table):
    table = memory_table("omaha-hi-lo", bomb_pot=DOUBLE)
    table.play("check, check")
    before = table.snapshot().hand
    table.fail_over()
    assert table.snapshot().hand.boards == before.boards
    assert ([len(board.names) for board in before.boards], before.start.boards) == ([4, 4], 2)

    updates = table.hand(table.finish().summary.number, "p1").updates
    assert [dealt.run for dealt in told(updates, "board_dealt")] == [0, 1] * 3
    assert {award.run for award in told(updates, "pot_awarded")} == {0, 1}
    describer = HandDescriber({"p1"})
    described = [describer.add_to_update(each.SerializeToString(), {"p1"}) for each in updates]
    parts = [part for each in described for part in TableUpdate.FromString(each).private]
    *_, last = [part.hand_so_far.descriptions for part in parts if part.hand_so_far.descriptions]
    assert {(e.run, e.low, e.description) for e in last if e.description != "No low"} == {
        (e.run, e.low, e.description) for e in told(updates, "hand_ranked") if e.seat == 1
    }


def test_the_story_and_the_exports_say_which_board_is_which(memory_table):
    table = memory_table(bomb_pot=DOUBLE)
    updates = table.finish().updates
    first, second = ([c.name for c in each.cards] for each in told(updates, "board_dealt")[:2])
    story = "\n".join(tell(updates))
    assert f"Flop on board 1: {' '.join(first)}\n  Flop on board 2: {' '.join(second)}" in story
    assert "wins 20 on board 2" in story or "wins 10 on board 2" in story
    assert f'"d db {"".join(second)} # board 2"' in write_hand(updates)
    text = export(updates, "p1")
    assert "Split Hold'em No Limit (5/10)" in text
    assert "run twice" not in text
    assert f"*** SECOND FLOP *** [{' '.join(second)}]" in text
    assert tell(table.finish(folding=True).updates)[-1].endswith(" wins 40")


@pytest.mark.parametrize(
    ("games", "seeds"),
    [(SOME_KINDS, 1), pytest.param(BOMB_POTS, 4, marks=pytest.mark.long)],
    ids=["some", "all"],
)
def test_every_kind_of_bomb_pot_is_exported_and_read_back(memory_table, games, seeds):
    for game in map(BOMB_POTS.get, games):
        for seed in range(seeds):
            table = memory_table(
                USUAL_GAMES[game.id],
                stacks=[300, 14, 90, 200],
                seed=seed,
                rake=Rake(basis_points=500),
                options={"run_it_twice": "on", "hand_cap": "250" if "omaha" in game.id else "0"},
                bomb_pot=BombPot(every=1, ante=15, boards=game.rules().board_count),
            )
            table.turn()
            while not table.has_ended(1):
                table.play_randomly()
            updates = table.hand(1, "p1").updates
            [section] = read_sections(write_hand(updates, decimals=2).encode())
            assert section.fields()["variant"] == game.id
            assert not replay_hand(section.fields()).differs, (game.id, seed)
            if "pineapple" not in game.id:
                text = export(updates, "p1")
                assert stacks_by_the_text(text) == finishing_stacks(updates), text
