"""The Python and JavaScript reducers and the table's own snapshots agree after every update."""

import contextlib

import pytest

from dealerd.api.v1 import events_pb2
from dealerd.api.v1.prompts_pb2 import PROMPT_KIND_BET, Action, AdvanceAction
from dealerd.api.v1.tables_pb2 import Preferences, Rake
from dealerd.api.v1.updates_pb2 import TableMessage
from dealerd.client import state
from dealerd.poker.variants import GAMES
from dealerd_services.table.play import commands
from tests.js.recording import (
    PLAYER,
    SPECTATOR,
    VIEWERS,
    RecordingTable,
    message_as_json,
    reduce_in_python,
)
from tests.support.home_tables import IN_TURN, to_the_showdown
from tests.support.paper_table import greedy

# The lobby's figures. No event carries them, so `info` has them as of the last change to the table.
LOBBY_FIGURES = {"seatsTaken", "hands", "averagePot"}
SNAPSHOT_EVERY = 4


@pytest.fixture
def record():
    with contextlib.ExitStack() as tables:
        yield lambda *game, **options: tables.enter_context(RecordingTable(*game, **options))


def assert_same(states, others, what):
    for one, other in zip(states, others, strict=True):
        if one != other:
            found = "; ".join(differences(one, other))
            raise AssertionError(f"{what}, after update {one['sequence']}: {found}")


def differences(one, other, path=""):
    if isinstance(one, dict) and isinstance(other, dict):
        for key in one | other:
            yield from differences(one.get(key), other.get(key), f"{path}.{key}")
    elif one != other:
        yield f"{path} is {one} and {other}"


def without_lobby_figures(described):
    info = {name: value for name, value in described["info"].items() if name not in LOBBY_FIGURES}
    return described | {"info": info}


def check_against_snapshots(table, viewer):
    """What the updates add up to is what the table says, and what a newcomer makes of that."""
    states = {each["sequence"]: each for each in reduce_in_python(viewer, table.stream(viewer))}
    assert states.keys() == table.snapshots[viewer].keys()
    for sequence, snapshot in table.snapshots[viewer].items():
        [fresh] = reduce_in_python(viewer, [TableMessage(snapshot=snapshot)])
        followed = without_lobby_figures(states[sequence])
        assert_same([followed], [without_lobby_figures(fresh)], "updates and snapshot differ")
        assert followed["boards"] == [list(board.names) for board in snapshot.hand.boards]
        for seat in snapshot.hand.seats:
            listed = [] if seat.folded else sorted(card.name for card in seat.cards)
            assert sorted(followed["seats"][str(seat.seat)]["cards"]) == listed


def check_against_javascript(node, viewer, messages):
    in_javascript = node("reduce", viewer, [message_as_json(message) for message in messages])
    assert_same(reduce_in_python(viewer, messages), in_javascript, "the reducers differ")


def check(node, table, viewers=VIEWERS):
    for viewer in viewers:
        check_against_snapshots(table, viewer)
        check_against_javascript(node, viewer, table.stream(viewer))
        check_against_javascript(node, viewer, table.stream(viewer, SNAPSHOT_EVERY))
    check_against_javascript(node, SPECTATOR, table.stream_event_by_event())


def play_hand(table, *strategy):
    number = table.start().number
    while not table.has_ended(number):
        table.play_randomly(*strategy)


@pytest.mark.parametrize("game", GAMES)
def test_every_game(node, record, game):
    table = record(game, stacks=[100_000] * 3)
    play_hand(table, greedy)
    play_hand(table)
    check(node, table, [PLAYER])


@pytest.mark.parametrize("script", ["call", "call, call, check"], ids=["preflop", "flop"])
def test_side_pots_run_twice_and_raked(node, record, script):
    options = {"run_it_twice": "on"}
    table = record(stacks=[300, 100, 200], options=options, rake=Rake(basis_points=500))
    table.play(script)
    while table.prompt().kind == PROMPT_KIND_BET:
        all_in = table.prompt().raise_to.max
        table.act(Action(raise_to=all_in) if all_in else Action(call=True))
    while not table.has_ended(1):
        table.act(Action(accept=True))
    assert [agreed.runs for agreed in table.told("runs_agreed")] == [2]
    assert {award.pot for award in table.told("pot_awarded")} == {0, 1}
    check(node, table)


def test_a_void_and_a_timeout(node, record):
    table = record("seven-card-stud", players=3, action_seconds=20)
    table.play("bring_in, call, call")
    table.manage(commands.Void, 1)
    table.let_time_out(table.turn())
    table.finish()
    assert [ended.summary.voided for ended in table.told("hand_ended")] == [True, False]
    assert table.told("timed_out")
    check(node, table)


def test_a_redeal(node, record):
    table = record("jacks-or-better")
    table.play("check, check")
    assert [each.cause for each in table.told("reshuffled")] == [events_pb2.RESHUFFLE_CAUSE_REDEAL]
    check(node, table)


def test_a_stud_deck_that_runs_out(node, record):
    table = record("seven-card-stud", players=8, seats=8)
    table.finish()
    assert table.told("reshuffled")
    assert table.told("board_dealt")
    check(node, table, [SPECTATOR])


def test_seats_that_come_and_go_and_top_ups(node, record):
    table = record(players=3, seats=4, preferences=Preferences(top_up_to=1000))
    table.finish()
    table.play("raise 30")
    table.sit("p4", 500)
    table.ask("p5", commands.JoinWaitlist, "p5")
    table.ask("p6", commands.JoinWaitlist, "p6")
    table.ask(PLAYER, commands.AddChips, 200)
    table.act_in_advance(PLAYER, AdvanceAction(check_or_fold=True))
    table.ask("p2", commands.Leave)
    table.finish()
    table.ask("p3", commands.SitOut)
    table.sit("p5", 400)
    table.finish()
    table.ask("p3", commands.SitIn)
    table.start()
    table.manage(commands.Kick, "p4")
    table.finish(folding=True)
    table.ask("p6", commands.LeaveWaitlist)
    table.manage(commands.Pause)

    seats = table.told("seat_changed")
    assert any(seat.HasField("held_until") for seat in seats)
    assert any(seat.pending_chips for seat in seats)
    assert any(seat.owes_blinds for seat in seats)
    assert table.told("bet_returned")
    assert {"p2", "p4"} <= {left.player_id for left in table.told("player_left")}
    check(node, table)


def test_the_board_shown_after_a_snapshot_is_the_one_that_gets_verified(node, record):
    table = record()
    table.play("call, check")
    snapshot = table.snapshot(PLAYER)
    flop = list(snapshot.hand.boards[0].names)
    snapshot.hand.boards[0].names[:] = ["As", "As", "As"]
    messages = [TableMessage(snapshot=snapshot)]
    assert reduce_in_python(PLAYER, messages)[0]["boards"] == [flop]
    check_against_javascript(node, PLAYER, messages)


def test_a_seat_taken_during_a_tables_first_hand(record):
    table = record()
    table.start()
    table.sit("p3", 500)
    table.finish()
    check_against_snapshots(table, SPECTATOR)


@pytest.mark.parametrize("kind", ["posted", "round_ended", "cards_dealt", "board_dealt"])
def test_a_reducer_that_skips_one_kind_of_event_is_caught(node, record, monkeypatch, kind):
    table = record()
    table.play("call, check")
    monkeypatch.delitem(state.EFFECTS, kind)
    with pytest.raises(AssertionError, match="the reducers differ"):
        check_against_javascript(node, SPECTATOR, table.stream(SPECTATOR))
    with pytest.raises(AssertionError, match="updates and snapshot differ"):
        check_against_snapshots(table, SPECTATOR)


@pytest.mark.parametrize("answers", ["muck, muck", "accept, muck, decline"])
def test_showing_and_mucking_in_turn(node, record, answers):
    table = to_the_showdown(record(players=3, options=IN_TURN))
    table.play(answers)
    assert table.has_ended(1)
    check(node, table)
