"""The JavaScript client follows new terms as the Python one does, and tells of each once."""

import pytest

from dealerd.api.v1.tables_pb2 import Rake
from tests.js.recording import PLAYER, RecordingTable, message_as_json
from tests.js.test_reducers import check
from tests.table.test_new_terms import HIGHER, agree, update


@pytest.mark.long
def test_new_terms_are_told_once_and_agreed_to_as_they_were_seen(node):
    with RecordingTable(players=3) as table:
        table.start()
        update(table, **HIGHER)
        agree(table, "p2")
        table.finish(folding=True)
        update(table, rake=Rake(basis_points=500), **HIGHER)
        agree(table, "p3")
        check(node, table)
        last = str(table.snapshot().sequence)
        for snapshot_every in (None, 1):
            messages = [message_as_json(each) for each in table.stream(PLAYER, snapshot_every)]
            assert node("agree", PLAYER, messages) == {
                "told": [["stakes"], ["stakes", "rake"]],
                "seen": [last, "3"],
            }
