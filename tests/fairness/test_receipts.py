"""Chains of receipts: at a room, in files, and compared by `dealerd verify`."""

import json
from functools import cache

import grpc
import pytest

from dealerd.api.v1.hands_pb2 import ListReceiptsRequest
from dealerd.formats.pledge_messages import receipt_from_proto
from dealerd.formats.receipt_files import receipts_to_json
from dealerd_services.cli.common.lists import collect
from tests.house import dealers
from tests.house.cheats.plays import played
from tests.house.cheats.receipts import NEW_KEY, with_last_receipt, with_second_hand_by
from tests.simulation.fakes import Services
from tests.support.commands import dealerd, dealerd_in_process
from tests.support.streams import published_hands
from tests.support.waiting import wait_until


@cache
def chain(services=Services):
    script = played(hands=4, services=services)
    return [ended.summary.receipt for ended in script.told("hand_ended")]


@pytest.fixture
def verify(tmp_path):
    def run(*files, options=()):
        paths = [tmp_path / f"{number}.json" for number in range(len(files))]
        for path, file in zip(paths, files, strict=True):
            path.write_bytes(file if isinstance(file, bytes) else receipts_to_json(file).encode())
        done = dealerd_in_process("verify", *paths, *options)
        return done.returncode, done.stdout

    return run


def test_a_chain_holds_in_any_order_and_with_repeats(verify):
    first, *rest = chain()
    status, said = verify(
        rest[::-1], [first, rest[0]], options=["--key", first.key.dealer_key.hex()]
    )
    assert status == 0
    assert "OK      The receipts of memory, hands 1 to 4" in said
    assert receipt_from_proto(rest[-1]).hash.hex() in said


def test_two_decks_for_one_hand_are_a_fork_as_soon_as_the_heads_are_compared(verify):
    ours, theirs = chain(), chain(dealers.OtherDecks)
    assert (verify(ours)[0], verify(theirs)[0]) == (0, 0)
    for heads, words in [
        (([ours[1]], [theirs[1]]), "Hand 2 has two different receipts"),
        (([ours[1]], [theirs[2]]), "hand 3 is of another history than that of hand 2"),
        (([ours[0]], theirs), "Hand 1 has two different receipts"),
    ]:
        status, said = verify(*heads)
        assert (status, said[:4], words in said, "two stories" in said) == (1, "FORK", True, True)
    found = json.loads(verify([ours[1]], [theirs[1]], options=["--json"])[1])
    assert (found["failed"], found["chains"][0]["breaks"]) == (
        1,
        [{"kind": "fork", "hands": [2, 2]}],
    )


def test_a_gap_and_a_new_generation_are_named_and_are_no_fork(verify):
    status, said = verify([chain()[0]], [chain()[3]])
    assert (status, said[:3], "hands 2 to 3" in said) == (1, "GAP", True)
    script = with_last_receipt(generation=1, previous=bytes(32))
    status, said = verify([ended.summary.receipt for ended in script.told("hand_ended")])
    assert (status, said[:3], "new history after hand 1" in said) == (1, "GAP", True)


def test_a_stranger_cannot_frame_the_room(verify):
    forged = with_second_hand_by(NEW_KEY).told("hand_ended")[1].summary.receipt
    own = chain()[1]
    assert "only if all these keys are the room's" in verify([own], [forged])[1]
    status, said = verify([own], [forged], options=["--key", own.key.dealer_key.hex()])
    assert (status, "FORK" in said, "is not a pinned one" in said) == (1, False, True)


def test_no_field_of_a_receipt_can_be_changed(verify):
    text = receipts_to_json(chain()[1:2])
    for name, value in json.loads(text)["receipts"][0].items():
        document = json.loads(text)
        other = value + 1 if isinstance(value, int) else "23"[value[0] == "2"] + value[1:]
        document["receipts"][0][name] = other
        assert verify(json.dumps(document).encode())[1].startswith("FAILED"), name


def test_a_false_signature_is_named(verify):
    document = json.loads(receipts_to_json(chain()[1:2]))
    document["receipts"][0]["signature"] = "00" * 64
    assert "did not sign the receipt of hand 2" in verify(json.dumps(document).encode())[1]


@pytest.mark.parametrize(
    ("change", "words"),
    [({"version": 2}, "only version 1"), ({"receipts": []}, "length >= 1"), ({"x": 1}, "unknown")],
)
def test_a_bad_file_gets_a_clear_error(verify, change, words):
    document = json.loads(receipts_to_json(chain())) | change
    status, said = verify(json.dumps(document).encode())
    assert (status, words in said) == (1, True)


def test_a_file_that_a_windows_shell_saved_is_read(verify):
    assert verify(receipts_to_json(chain()).replace("\n", "\r\n").encode("utf-16"))[0] == 0


async def test_players_outsiders_and_jetstream_get_the_same_heads(room, club, verify):
    game = await club.game(1000, 1000)
    await game.finish()
    await club.manage("VoidHand", game.id, hand_number=(await game.start()).number)
    await game.turn()
    await club.manage("PauseTable", game.id)
    await game.finish()
    kept = [hand.summary.receipt for hand in game.hands]
    assert [hand.verdict for hand in game.hands] == ["verified", "unchecked", "verified"]

    stranger = await club.client("")
    request = ListReceiptsRequest(table_id=game.id)
    assert (
        await collect(stranger.hands.ListReceipts, request, "receipts", page_size=2) == kept[::-1]
    )

    async def published():
        notices = await published_hands(room.nats_url, game.id)
        return [notice.hand.receipt for notice in notices] == kept

    await wait_until(published, "the heads on JetStream")
    printed = await dealerd("hands", "receipts", game.id, "--address", room.address)
    status, said = verify(printed.stdout.encode(), kept[-1:])
    assert (status, "hands 1 to 3" in said) == (0, True)


async def test_a_table_without_receipts_is_told_from_an_unknown_one(room, club):
    async def complaint(table_id, *options):
        done = await dealerd("hands", "receipts", table_id, *options)
        assert (done.returncode, done.stdout) == (1, "")
        return done.stderr

    remote = ("--address", room.address)
    token = (*remote, "--token", room.token("reader", "player"))
    assert "there is no table nowhere\n" in await complaint("nowhere", "--data", room.data)
    assert "there is no table nowhere\n" in await complaint("nowhere", *token)
    assert "no hand has ended there" in await complaint(await club.table(), *token)
    assert "either there is no table nowhere, or" in await complaint("nowhere", *remote)


async def test_a_room_from_before_receipts_is_called_too_old():
    server = grpc.aio.server()
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    try:
        done = await dealerd("hands", "receipts", "main", "--address", f"127.0.0.1:{port}")
    finally:
        await server.stop(None)
    assert (done.returncode, "too old to give receipts" in done.stderr) == (1, True)
