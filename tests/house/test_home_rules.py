"""Honest hands under the home games' options verify, and are exported whole."""

from functools import cache

import pytest

from dealerd.api.v1.prompts_pb2 import Action
from dealerd.api.v1.table_service_pb2 import ActRequest
from dealerd.formats.phh import replay_hand, write_hand
from dealerd_services.table.play import commands
from tests.house.script import script_of
from tests.phh.test_export import fields_of, pokerkit_stacks
from tests.support.home_tables import IN_TURN, each_home_table, to_the_showdown
from tests.support.memory_table import MemoryTable
from tests.support.paper_table import PaperHand
from tests.trackers.reading import export, finishing_stacks, stacks_by_the_text

ANSWERS = ["muck, muck", "accept, muck, muck", "muck, decline, accept", "decline, decline, decline"]
SLOWER_ANSWERS = [*ANSWERS[2:], "wait, wait, wait", "fold, check, raise 20"]


def verdicts(judge, script):
    return {(hand.verdict, hand.problem) for hand in judge(script)}


@cache
def played_randomly(game, options, hands):
    with MemoryTable(game, players=3, options=dict(options)) as table:
        for _ in range(hands):
            number = table.start().number
            while not table.has_ended(number):
                table.play_randomly()
        return script_of(table)


@each_home_table
@pytest.mark.parametrize("hands", [1, pytest.param(3, marks=pytest.mark.long)])
def test_random_play_is_verified(judge, game, options, hands):
    script = played_randomly(game, tuple(options.items()), hands)
    assert verdicts(judge, script) == {("verified", "")}


@cache
def answered(answers, game="holdem"):
    """The players' scripts, and the whole hand."""
    with MemoryTable(game, players=3, options=IN_TURN) as table:
        to_the_showdown(table)
        for answer in answers.split(", "):
            if answer == "void":
                table.manage(commands.Void, 1)
            elif answer == "wait":
                table.let_time_out(table.turn())
            else:
                table.play(answer)
        return [script_of(table, name) for name in ("p1", "p2", "p3")], table.hand_updates(1)


@pytest.mark.parametrize(
    "answers",
    [
        *ANSWERS[:2],
        "decline, call, wait",
        *(pytest.param(each, marks=pytest.mark.long) for each in SLOWER_ANSWERS),
    ],
)
def test_s6_every_answer_is_verified(judge, answers):
    for script in answered(answers)[0]:
        assert verdicts(judge, script) == {("verified", "")}


@cache
def raised_beyond_memory():
    """Of p1's 257 actions, the oldest that is remembered is a second answer that came too late."""
    with MemoryTable("anaconda", stacks=[100_000] * 2, options={"cap": "0"}) as table:
        table.play_until_turn_of(1)
        first = table.prompt().id
        table.play("raise 10")
        table.note_sent("p1", ActRequest(prompt_id=first, action=Action(fold=True)))
        for _ in range(2 * 254 + 1):
            table.act(Action(raise_to=table.prompt().raise_to.min))
        table.play("fold")
        return script_of(table)


@pytest.mark.long
def test_a_hand_with_more_actions_than_a_client_remembers_is_no_cheat(judge):
    problem = "the hand had more actions of yours than this client remembers"
    assert verdicts(judge, raised_beyond_memory()) == {("unchecked", problem)}


def test_s6_a_hand_that_is_voided_in_its_showdown_is_no_cheat(judge):
    scripts, updates = answered("accept, muck, void")
    [(verdict, problem)] = verdicts(judge, scripts[0])
    assert (verdict, "voided" in problem) == ("unchecked", True)
    assert not replay_hand(fields_of(write_hand(updates))).differs


@each_home_table
@pytest.mark.parametrize("seeds", [[1], pytest.param([0, 2, 3], marks=pytest.mark.long)])
def test_every_view_replays_from_phh(game, options, seeds):
    for seed in seeds:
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
