"""What only the JavaScript client meets: reloads, hostile JSON, and a browser's limits."""

import base64
import copy
import json
from collections import Counter
from random import Random

import pytest

from dealerd.formats.pledge_messages import receipt_from_proto
from dealerd.poker.variants import GAMES
from tests.house import dealers
from tests.house.cheats import CHEATS, plays
from tests.house.cheats.receipts import (
    NEW_KEY,
    goes_on_from_another_players_history,
    with_last_receipt,
)
from tests.house.cheats.result import takes_chips_behind_a_snapshot
from tests.house.cheats.stream import with_the_end_missed
from tests.house.javascript_client import script_as_json, verdicts_in
from tests.house.script import script_of
from tests.house.test_honest import count_verdicts
from tests.support.memory_table import MemoryTable

RELOAD, CRASH = {"reload": True}, {"crash": True}
HEARTBEAT = {"message": {"heartbeat": {}}}


def own_copy(script):
    return copy.deepcopy(script_as_json(script))


def is_snapshot(step):
    return "snapshot" in step.get("message", ())


def with_reloads(script, choose=lambda: RELOAD):
    """Before each snapshot but the first, unless `choose` gives nothing."""
    played = script_as_json(script)
    first, *rest = played["steps"]
    steps = [each for step in rest for each in (is_snapshot(step) and choose(), step) if each]
    return played | {"steps": [first, *steps]}


def verdicts(javascript, played):
    return [(hand.verdict, hand.problem) for hand in verdicts_in(javascript.play(played))]


def cuts_in(outcome):
    return [request for method, request in outcome["requests"] if method == "TableService/Cut"]


# Reloads


def count_with_reloads(javascript, game, seed, hands):
    rng, reloads = Random(f"reload {game} {seed}"), Counter()

    def judge(script):
        played = with_reloads(script, lambda: rng.choice([RELOAD, CRASH, CRASH, None]))
        reloads["reloads"] += sum(step in (RELOAD, CRASH) for step in played["steps"])
        # A page that dies in the middle of a spectator's check owes no verdict.
        ends, steps = 0, []
        for step in played["steps"]:
            events = step.get("message", {}).get("update", {}).get("events", ())
            ends += sum("handEnded" in event for event in events)
            steps += [{"verdicts": ends}, step] if step == CRASH and ends else [step]
        return verdicts_in(javascript.play(played | {"steps": steps}))

    return count_verdicts(judge, game, seed, hands) + reloads


def test_honest_hands_are_verified_through_reloads(javascript):
    games = ("holdem", "seven-card-stud", "five-card-draw", "anaconda")
    counted = sum((count_with_reloads(javascript, game, 1, hands=4) for game in games), Counter())
    assert min(counted["verified"], counted["reloads"]) >= 5


@pytest.mark.long
@pytest.mark.parametrize("game", GAMES)
def test_many_honest_hands_are_verified_through_reloads(javascript, game):
    counted = sum((count_with_reloads(javascript, game, s, hands=20) for s in range(3)), Counter())
    assert min(counted["verified"], counted["reloads"]) >= 5


@pytest.mark.parametrize(
    "name",
    [
        "signs_a_new_statement_over_the_same_root",
        "swaps_the_deck_by_a_snapshot",
        "takes_chips_behind_a_snapshot",
        "keeps_the_blinds_behind_a_snapshot",
        "shows_one_flop_and_then_takes_it_back",
        "makes_a_hand_vanish",
        "has_another_hand_on_record",
    ],
)
def test_a_reload_hides_no_cheat(javascript, name):
    play, verdict, words = CHEATS[name]
    outcome = javascript.play(with_reloads(play()))
    last = verdicts_in(outcome)[-1]
    assert last.verdict == verdict
    assert words in last.problem
    revealed = [request["cut"] for request in cuts_in(outcome) if "cut" in request]
    assert len(revealed) == len(set(revealed)) > 0


def test_a_hand_that_ended_during_a_reload_is_fetched(javascript):
    played = with_reloads(with_the_end_missed(), lambda: CRASH)
    assert verdicts(javascript, played) == [("verified", "")]


def between_two_hands(script):
    """With a snapshot, as after a reload."""
    with MemoryTable() as table:
        table.finish()
        script.steps.insert(script.place_of("hand_started", 1), table.snapshot("p1"))
    return script


def test_a_check_that_a_reload_breaks_off_is_made_again(javascript):
    played = with_reloads(between_two_hands(plays.played(hands=2)), lambda: CRASH)
    assert verdicts(javascript, played) == [("verified", "")] * 2


def test_the_head_outlives_a_reload_and_a_fork_is_saved_with_it(javascript):
    script = between_two_hands(goes_on_from_another_players_history())
    outcome = javascript.play(with_reloads(script))
    assert "not of one history" in verdicts_in(outcome)[-1].problem

    receipts = [receipt_from_proto(ended.summary.receipt) for ended in script.told("hand_ended")]
    assert [hand["receiptHash"] for hand in outcome["verdicts"]] == [r.hash.hex() for r in receipts]
    assert json.loads(outcome["receiptsFile"]) == {
        "format": "dealerd-receipts",
        "version": 1,
        "receipts": [
            {
                "table_id": script.table_id,
                "generation": receipt.generation,
                "hand_number": receipt.hand_number,
                "previous": receipt.previous.hex(),
                "transcript": receipt.transcript.hex(),
                "receipt_key": receipt.key.public_key.hex(),
                "dealer_key": receipt.key.dealer_key.hex(),
                "key_signature": receipt.key.signature.hex(),
                "signature": receipt.signature.hex(),
            }
            for receipt in receipts
        ],
    }


def test_a_receipts_file_keeps_all_64_bits(javascript):
    outcome = javascript.play(script_as_json(with_last_receipt(generation=2**64 - 1)))
    assert json.loads(outcome["receiptsFile"])["receipts"][0]["generation"] == 2**64 - 1


def test_a_new_key_is_doubted_through_a_reload_until_it_is_trusted(javascript):
    with MemoryTable() as table:
        table.finish()
        snapshot = table.snapshot("p1")
        dealers.with_keys(table.services, NEW_KEY)
        for _ in range(3):
            table.finish()
        script = script_of(table)
    script.steps.insert(script.place_of("hand_started", 1), snapshot)
    played = with_reloads(script)
    last_start = script.place_of("hand_started", 3) + 1
    played["steps"][last_start:last_start] = [{"verdicts": 3}, {"trustNewKey": True}]

    key = script.told("hand_started")[1].commitment.public_key.hex()
    given = [(hand["status"], hand["newKey"]) for hand in javascript.play(played)["verdicts"]]
    assert given == [("verified", ""), ("unchecked", key), ("unchecked", key), ("verified", "")]


def test_a_key_that_is_trusted_by_hand_starts_without_the_old_rooms_head(javascript):
    """As when a room is set up anew at one address."""
    with MemoryTable(players=0) as table:
        dealers.with_keys(table.services, NEW_KEY)
        table.sit("p1", 1000)
        table.sit("p2", 1000)
        table.finish()
        table.finish()
        anew = script_of(table)
    second = anew.place_of("hand_started", 1)
    played, steps = own_copy(plays.played(hands=2)), own_copy(anew)["steps"]
    trusting = [{"verdicts": 3}, {"trustNewKey": True}]
    played["steps"] += [RELOAD, *steps[:second], *trusting, *steps[second:]]
    outcome = javascript.play(played)
    given = [hand.verdict for hand in verdicts_in(outcome)]
    assert given == ["verified", "verified", "unchecked", "verified"]
    assert len(json.loads(outcome["receiptsFile"])["receipts"]) == 1


def test_a_snapshot_that_lacks_the_player_does_not_wipe_their_stack(javascript):
    script = takes_chips_behind_a_snapshot()
    place = script.place_of("hand_started", 1) - 1
    lacking = script.copy().steps[place]
    del lacking.seats[0], lacking.private[:]
    script.steps.insert(place, lacking)
    assert "your stack fell" in javascript.judge(script)[-1].problem


def test_a_start_that_fills_the_storage_does_not_cost_the_hand_before_its_verdict(javascript):
    with MemoryTable() as table:
        table.finish()
        table.turn()
        script = script_of(table)
    end, start = script.place_of("hand_ended"), script.place_of("hand_started", 1)
    sealed = [step for step in script.steps[end:start] if isinstance(step, bytes)]
    too_big = script.steps[end].events.add(hand_started=script.told("hand_started")[1])
    too_big.hand_started.players[1].name = "x" * 5_000_001
    script.steps[end:] = [*sealed, script.steps[end]]
    outcome = javascript.play(script_as_json(script))
    assert "storage is full" in outcome["error"]
    assert verdicts_in(outcome)[0].number == 1


# The end of a watch


def until_the_cut(*then):
    """A hand that is on record, and of which the player hears no more once it is cut."""
    played = own_copy(with_the_end_missed())
    played["steps"][-1:] = then
    return played


def test_a_hand_is_fetched_when_the_room_ends_the_stream(javascript):
    assert verdicts(javascript, until_the_cut({"end": {}})) == [("verified", "")]


def test_a_watch_that_fails_gives_its_hand_a_verdict(javascript):
    played = until_the_cut({"end": {"error": {"code": "not_found", "message": "gone"}}})
    assert verdicts(javascript, played) == [
        ("unchecked", "the watch ended before the hand did: gone")
    ]


def in_a_tournament(played):
    for step in filter(is_snapshot, played["steps"]):
        step["message"]["snapshot"]["table"]["tournamentId"] = "cup"
    return played | {"watched": {"tournamentId": "cup"}}


@pytest.mark.parametrize("before", [[], [CRASH]], ids=["moved", "moved during a reload"])
def test_after_a_move_the_old_hand_is_fetched_and_a_seal_sent_at_once(javascript, before):
    seat = {"seat": 2, "playerId": "p1", "status": "SEAT_STATUS_PLAYING"}
    moved = {"message": {"snapshot": {"table": {"id": "other"}, "seats": [seat]}}}
    played = in_a_tournament(until_the_cut(*before, moved, {"verdicts": 1}))
    outcome = javascript.play(played)
    assert [hand.verdict for hand in verdicts_in(outcome)] == ["verified"]
    [sealing] = [request for request in cuts_in(outcome) if request["tableId"] == "other"]
    assert len(base64.b64decode(sealing["nextSealedCut"])) == 32


def test_a_player_who_went_out_of_a_tournament_unawares_gets_the_last_verdict(javascript):
    played = in_a_tournament(until_the_cut(CRASH, HEARTBEAT, {"verdicts": 1}))
    assert verdicts(javascript, played) == [("verified", "")]


@pytest.mark.parametrize(("lacks", "words"), [("subtle", "HTTPS"), ("Ed25519", "Ed25519")])
def test_a_browser_without_the_cryptography_blames_nobody(javascript, lacks, words):
    [(verdict, problem)] = verdicts(javascript, script_as_json(plays.played()) | {"lacks": lacks})
    assert verdict == "unchecked"
    assert words in problem


# Hostile JSON


def places_in(value):
    """Each list or object within, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


def misspellings(value):
    yield None
    yield [value]
    match value:
        case bool():
            yield from (False, "true", 1)
        case int():
            yield from (0, str(value), value + 0.5, value + 2**32)
        case str() if value.isdigit():
            yield from ("0", f"0{value}", f"{value}.0", float(value), str(int(value) + 2**64))
        case str() if value.endswith("="):
            yield from (value.rstrip("="), f" {value}", f"{value}====")
        case dict():
            yield value | {"__proto__": {"seat": 2}}


def test_a_misspelt_hand_is_never_verified_and_gets_a_verdict(javascript):
    script, rng = plays.played(), Random(0)
    played = own_copy(script)
    steps = played["steps"][script.place_of("deck_cut") : script.place_of("hand_ended") + 1]
    places = [place for step in steps if "message" in step for place in places_in(step["message"])]
    fields = [(parent, key) for parent, key in places if isinstance(parent, dict)]
    for parent, key in rng.sample(fields, 100):
        honest = parent[key]
        parent[key] = rng.choice(list(misspellings(honest)))
        [(verdict, problem)] = verdicts(javascript, played)
        assert (verdict, "malformed" in problem) == ("unchecked", True), (key, parent[key])
        parent[key] = honest
    assert verdicts(javascript, played) == [("verified", "")]


@pytest.mark.parametrize(
    ("event", "words"),
    [
        ({"ofALaterRelease": {}}, "an event that this client does not know"),
        ({"boardDealt": {"run": 2**32 - 1}}, "the watch ended"),
        ({"runsAgreed": {"runs": 2**32 - 1}}, "the watch ended"),
        ({"handShown": {"seat": 9}}, "the watch ended"),
    ],
)
def test_an_event_that_cannot_be_shown_is_not_verified(javascript, event, words):
    script = plays.played()
    played = own_copy(script)
    played["steps"][script.place_of("board_dealt")]["message"]["update"]["events"].append(event)
    [(verdict, problem)] = verdicts(javascript, played)
    assert verdict == "unchecked"
    assert words in problem
