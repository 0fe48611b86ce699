"""Opening hours and twins on a scope's clock."""

from datetime import timedelta

import pytest

from dealerd.api.v1.table_service_pb2 import GetTableRequest
from dealerd.api.v1.tables_pb2 import TABLE_STATUS_CLOSED, TABLE_STATUS_OPEN

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("sandbox")]


async def info(sandbox, table_id):
    staff = await sandbox.staff()
    return (await staff.tables.GetTable(GetTableRequest(table_id=table_id))).snapshot.table


async def test_a_scopes_clock_opens_and_closes_a_table(sandbox):
    now = await sandbox.advance_clock(0)
    table = await sandbox.add_table(hours=[f"{now + timedelta(days=2):%a} 19-23"], zone="UTC")
    await sandbox.advance_clock((await info(sandbox, table)).opens_at.seconds - now.timestamp() - 1)
    assert (await info(sandbox, table)).status == TABLE_STATUS_CLOSED
    await sandbox.advance_clock(1)
    ann = await sandbox.sit(table, "ann", 1000)
    await sandbox.advance_clock(4 * 3600)
    assert await ann.wait_closed() == 1000


async def test_a_control_opens_and_closes_twins_without_a_wait(sandbox):
    table = await sandbox.add_table(seats=2, max_tables=2, timing={"pause_seconds": 600})
    ann, _ = [await sandbox.sit(table, name, 1000) for name in ("ann", "bob")]
    await sandbox.advance_clock(0)
    await ann.leave()
    await sandbox.advance_clock(59)
    assert (await info(sandbox, f"{table}--twin2")).status == TABLE_STATUS_OPEN
    await sandbox.advance_clock(1)
    assert (await info(sandbox, f"{table}--twin2")).status == TABLE_STATUS_CLOSED
