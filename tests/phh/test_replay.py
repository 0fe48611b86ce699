"""`dealerd replay`, on public hands and on files as they come."""

import json
from decimal import Decimal

import pytest

from dealerd.formats.phh import MAX_FILE_BYTES, BadHistory, read_sections, replay_hand
from tests.support.commands import dealerd, dealerd_in_process
from tests.support.tools import ROOT

PUBLIC = ROOT.parent / "shared/hands"
HAND = """variant = "NT"
antes = [0, 0, 0]
blinds_or_straddles = [5, 10, 0]
min_bet = 10
starting_stacks = [100, 200, 300]
players = ["Zoë", "José", "李"]
actions = [
  "d dh p1 AsAh", "d dh p2 ????", "d dh p3 7c2d",  # a comment
  "p3 f", "p1 cbr 100 # all-in", "", "p2 cc", "p1 sm -", "p2 sm KsKh",
  "d db 3c8d9h", "d db Jc", "d db 4s",
]
"""


def replay(text, chip=None):
    [section] = read_sections(text if isinstance(text, bytes) else text.encode())
    return list(replay_hand(section.fields(), chip).finishing_stacks)


@pytest.mark.outside_data
@pytest.mark.skipif(
    not PUBLIC.is_dir(), reason="needs the Poker Hand Histories sample beside the project"
)
async def test_public_hands_end_on_their_expected_stacks():
    def by_hand(lines, strip=""):
        rows = (json.loads(line, parse_float=Decimal) for line in lines.splitlines())
        return {
            (row["file"].removeprefix(strip), row["hand"]): row.get("finishing_stacks", row)
            for row in rows
        }

    done = await dealerd("replay", PUBLIC, "--chip", "0.01", "--json")
    expected = by_hand((PUBLIC / "expected.jsonl").read_text())
    assert (done.returncode, len(expected)) == (0, 2945)
    assert by_hand(done.stdout, f"{PUBLIC}/") == expected


@pytest.mark.parametrize(
    "data",
    [
        HAND.encode(),
        HAND.encode("utf-8-sig"),
        HAND.encode("utf-16"),
        HAND.replace("\n", "\r\n").encode(),
        HAND.encode("latin-1", "replace"),
        f"# many\n[ 'one' ] # first\n{HAND}".encode(),
    ],
    ids=["clean", "BOM", "UTF-16", "CRLF", "Latin-1", "section"],
)
def test_a_file_reads_the_same_however_it_was_saved(data):
    assert replay(data) == [200, 100, 300]


@pytest.mark.parametrize(
    ("old", "new", "stacks"),
    [
        ('"p1 sm -"', '"p1 sm"', [0, 300, 300]),
        ("p2 sm KsKh", "p2 sm ????", [200, 100, 300]),
        (
            '"p3 f", "p1 cbr 100 # all-in", "", "p2 cc"',
            '"p3 cc", "p1 cbr 100", "p2 cc", "p3 f"',
            [210, 100, 290],
        ),
        ("antes = [0, 0, 0]", "antes = [0, 7, 0]", [207, 93, 300]),
    ],
)
def test_mucks_and_antes(old, new, stacks):
    assert replay(HAND.replace(old, new)) == stacks


def test_the_chip_decides_how_a_pot_splits():
    split = HAND.replace("KsKh", "AcAd").replace("antes = [0, 0, 0]", "antes = [0, 0, 1]")
    assert replay(split) == [101, 200, 299]
    assert replay(split, Decimal("0.01")) == [Decimal("100.5"), Decimal("200.5"), 299]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"p3 f", ', "", r"action 4, 'p1 cbr 100'.*waiting for p3.*G5"),
        ("cbr 100", "cbr 15", r"action 5, 'p1 cbr 15'.*between 20 and 100.*B6"),
        ("d db Jc", "d db As", r"'d db As'.*D1"),
        ("d db Jc", "d db JcJd", r"B3"),
        ("KsKh", "AsKh", r"p2 cannot hold As"),
        (', "d db 4s"', "", "stop before the hand ends"),
        ('"p2 cc"', '"d db 5c5d5h"', "waiting for p2"),
        ('"p2 cc"', '"p2 cc", "p2 f"', "p2 has nothing to call.*B4"),
        ("p3 f", "p4 f", "p1 to p3"),
        ("p3 f", "p3 fold", "no such action"),
        ("7c2d", "7x2d", "not a card"),
        ('"NT"', '"XX"', "variant 'XX'"),
        ("[100, 200, 300]", "[100, 200, inf]", "unknown amount"),
        ("[100, 200, 300]", "[100, 200, 1e99999]", "too large"),
        ("[100, 200, 300]", "[100, 200, 0]", "all with chips"),
        ("[0, 0, 0]", "[0, 0]", "2 items for 3 players"),
        ("min_bet = 10", "", "min_bet is missing"),
        ("min_bet = 10", "min_bet = ", "not TOML.*line 4"),
        ("min_bet = 10", "x = " + "[" * 5000, "nested at most 16"),
        ("min_bet = 10", "a." * 50_000 + "b = 1", "nested at most 16"),
        ("min_bet = 10", "#" * 300_000, "at most 262,144 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_hand_is_refused_by_action_and_rule(old, new, words):
    with pytest.raises(BadHistory, match=words):
        replay(HAND.replace(old, new))


def test_the_player_after_the_largest_blind_opens():
    hand = """variant = "NT"
antes = [0, 0, 0, 0]
blinds_or_straddles = [5, 10, 40, 20]
min_bet = 10
starting_stacks = [100, 100, 100, 100]
actions = ["d dh p1 ????", "d dh p2 ????", "d dh p3 ????", "d dh p4 ????", "p4 f", "p1 f", "p2 f"]
"""
    assert replay(hand) == [95, 90, 135, 80]


def test_an_oversized_file_is_refused():
    with pytest.raises(BadHistory, match="at most 32 MiB"):
        replay(bytes(MAX_FILE_BYTES + 1))


def test_the_command_goes_on_after_a_bad_hand_and_exits_1(tmp_path):
    file = tmp_path / "some.phhs"
    file.write_text(f"[1]\nnonsense\n[2]\n{HAND}[3]\n{HAND}finishing_stacks = [1, 2, 597]\n")
    done = dealerd_in_process("replay", file, tmp_path / "missing.phh", "--json")
    bad, good, different, missing = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, done.stderr, bad["hand"], missing["hand"]) == (1, "", "1", None)
    assert "line 2" in bad["error"]
    assert good == {"file": str(file), "hand": "2", "finishing_stacks": [200, 100, 300]}
    assert different["recorded_stacks"] == [1, 2, 597]
