"""Cheats with the keys and the receipts."""

from msgspec.structs import replace

from dealerd.formats.pledge_messages import receipt_from_proto, receipt_to_proto
from tests.house import dealers
from tests.house.cheats.plays import cheat, played
from tests.house.script import script_of
from tests.simulation.fakes import KEYS, SIGNER
from tests.support.memory_table import MemoryTable

NEW_KEY = "new:" + "n" * 40


def with_second_hand_by(keys):
    with MemoryTable() as table:
        table.finish()
        dealers.with_keys(table.services, keys)
        table.finish()
        return script_of(table)


@cheat("unchecked", "did not sign its new one")
def signs_with_a_key_for_the_occasion():
    return with_second_hand_by(NEW_KEY)


@cheat("unchecked", "did not sign its new one")
def forges_the_old_keys_word():
    script = with_second_hand_by(f"{NEW_KEY},other:{'o' * 40}")
    first, second = script.told("hand_started")
    second.pledge.endorsements[0].signer = first.commitment.public_key
    return script


@cheat("caught", "pinned")
def signs_with_a_key_that_is_not_pinned():
    script = with_second_hand_by(f"{NEW_KEY},{KEYS}")
    script.pinned_keys = [script.told("hand_started")[0].commitment.public_key]
    return script


def with_last_receipt(**changes):
    script = played(hands=2)
    message = script.told("hand_ended")[-1].summary.receipt
    receipt = replace(receipt_from_proto(message), **changes)
    signature = SIGNER.sign(receipt.key.public_key, receipt.message)
    message.CopyFrom(receipt_to_proto(replace(receipt, signature=signature)))
    return script


@cheat("caught", "not of one history")
def goes_on_from_another_players_history():
    other = played(services=dealers.OtherDecks).told("hand_ended")[0].summary.receipt
    return with_last_receipt(previous=receipt_from_proto(other).hash)


@cheat("unchecked", "new history")
def hides_a_fork_in_a_new_generation():
    return with_last_receipt(generation=1, previous=bytes(32))


@cheat("caught", "another hand than the one you saw")
def signs_the_receipt_of_another_hand():
    return with_last_receipt(transcript=bytes(32))


@cheat("unchecked", "no receipt")
def gives_no_receipt():
    script = played()
    script.told("hand_ended")[0].summary.ClearField("receipt")
    return script


@cheat("caught", "hand 3 came straight after hand 1")
def keeps_every_other_number_for_another_players_history():
    with MemoryTable() as table:
        table.finish()
        table.loaded.table.last_hand += 1
        table.finish()
        return script_of(table)
