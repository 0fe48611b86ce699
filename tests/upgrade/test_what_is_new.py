"""The list of what 0.1.0 knows, held to 0.1.0 itself."""

import json
import subprocess

import pytest

from dealerd.api.v1.admin_pb2 import CreateTableRequest
from dealerd.formats.game_messages import LIMIT_NUMBERS
from dealerd.poker import BadConfiguration, catalogue, configure, stakes_of_size
from dealerd.runtime.first_release import new_in_request

NUMBERS = ("0", "1", "10", "11", "100", "101", "1000", "1001")
IN_THE_RELEASE = """
import json, sys
from dealerd.poker import BadConfiguration, Limit, configure, stakes_of_size

def plays(game, limit, options, seats):
    limit = limit and Limit(limit)
    try:
        stakes = stakes_of_size(game, limit, 10_000, options=options)
        return bool(configure(game, limit, stakes, options, seats=seats))
    except BadConfiguration:
        return False

json.dump([plays(*table) for table in json.load(sys.stdin)], sys.stdout)
"""


def todays_tables():
    """Each game, at each limit, with each value of each option, alone and with `forced`."""
    for game in catalogue():
        choices = [{}] + [
            {option.name: value}
            for option in game.options
            for value in ((*option.values, " Yes", "0") if option.values else NUMBERS)
        ]
        for forced in [each for each in choices if each.keys() <= {"forced"}]:
            for limit in (None, *game.limits):
                for options in (forced | each for each in choices):
                    for seats in (2, game.max_seats):
                        if is_playable(game.id, limit, options, seats):
                            yield game.id, limit, options, seats


def is_playable(game, limit, options, seats):
    try:
        stakes = stakes_of_size(game, limit, 10_000, options=options)
        return bool(configure(game, limit, stakes, options, seats=seats))
    except BadConfiguration:
        return False


def is_let_through(game, limit, options, seats):
    config = {"game_id": game, "limit": LIMIT_NUMBERS[limit], "options": options, "seats": seats}
    return not new_in_request(CreateTableRequest(config=config))


@pytest.mark.long
def test_a_table_is_let_through_exactly_if_the_release_can_deal_it(release):
    tables = list(todays_tables())
    command = [release / ".venv/bin/python", "-c", IN_THE_RELEASE]
    played = json.loads(
        subprocess.check_output(command, input=json.dumps(tables), cwd=release, text=True)
    )
    assert set(played) == {True, False}
    pairs = zip(tables, played, strict=True)
    assert [table for table, plays in pairs if is_let_through(*table) != plays] == []
