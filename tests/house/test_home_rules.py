"""Honest hands under the home games' options verify, and are exported whole."""

from functools import cache

import pytest

from dealerd.formats.phh import replay_hand, write_hand
from dealerd_services.table.play import commands
from tests.house.script import script_of
from tests.phh.test_export import fields_of, pokerkit_stacks
from tests.support.home_tables import IN_TURN, each_home_table, to_the_showdown
from tests.support.memory_table import MemoryTable
from tests.support.paper_table import PaperHand
from tests.trackers.reading import export, finishing_stacks, stacks_by_the_text

ANSWERS = ["muck, muck", "accept, muck, muck", "muck, decline, accept", "decline, decline, decline"]


def verdicts(judge, script):
    return {(hand.verdict, hand.problem) for hand in judge(script)}


@cache
def played_randomly(game, options):
    with MemoryTable(game, players=3, options=dict(options)) as table:
        while len(table.told("hand_ended")) < 2:
            table.play_randomly()
        return script_of(table)


@each_home_table
def test_random_play_is_verified(judge, game, options):
    assert verdicts(judge, played_randomly(game, tuple(options.items()))) == {("verified", "")}


@cache
def answered(answers, game="holdem"):
    """The scripts of a spectator and of the players, and the whole hand."""
    with MemoryTable(game, players=3, options=IN_TURN) as table:
        to_the_showdown(table)
        for answer in answers.split(", "):
            if answer == "void":
                table.manage(commands.Void, 1)
            elif answer == "wait":
                table.let_time_out(table.turn())
            else:
                table.play(answer)
        return [script_of(table, name) for name in ("", "p1", "p2", "p3")], table.hand_updates(1)


@pytest.mark.parametrize("answers", [*ANSWERS, "wait, wait, wait"])
def test_s6_every_answer_is_verified(judge, answers):
    for script in answered(answers)[0][1:]:
        assert verdicts(judge, script) == {("verified", "")}


def test_s6_a_hand_that_is_voided_in_its_showdown_is_no_cheat(judge):
    scripts, updates = answered("accept, muck, void")
    [(verdict, problem)] = verdicts(judge, scripts[1])
    assert (verdict, "voided" in problem) == ("unchecked", True)
    assert not replay_hand(fields_of(write_hand(updates))).differs


@each_home_table
def test_every_view_replays_from_phh(game, options):
    for seed in range(4):
        hand = PaperHand(game, 2 + seed, seed, options=tuple(options.items()), stacks=2000)
        for viewer in (None, "", "p1"):
            text = write_hand(hand.seen[viewer])
            assert not replay_hand(fields_of(text)).differs, text


@pytest.mark.parametrize("answers", ANSWERS)
def test_s6_other_programs_read_the_same_stacks(answers):
    _, updates = answered(answers)
    stacks, phh, text = finishing_stacks(updates), write_hand(updates), export(updates, "p1")
    assert not replay_hand(fields_of(phh)).differs
    assert pokerkit_stacks(phh) == fields_of(phh)["finishing_stacks"]
    assert stacks_by_the_text(text) == stacks


def test_s6_pokerstars_text_keeps_the_order_of_the_choices():
    text = export(answered("accept, muck, accept", "omaha-hi-lo")[1], "")
    lines = text.split("*** SHOW DOWN ***\n")[1].splitlines()
    assert [line.split()[1] for line in lines[:3]] == ["shows", "mucks", "shows"]
    text = export(answered("muck, muck", "omaha-hi-lo")[1], "")
    assert (text.count("doesn't show hand"), "No low hand" in text) == (1, False)
