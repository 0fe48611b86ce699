"""Queues, invitations and the lobby, through the real services."""

import asyncio

from dealerd.api.v1 import table_service_pb2 as api
from dealerd.api.v1.admin_pb2 import ListInvitationsRequest
from dealerd.client import pages
from tests.support.club import refused


async def test_a_free_seat_is_held_for_the_first_in_line(club):
    table_id = await club.table(seats=2, paused=True)
    one, two, first, second, stranger = await club.players(5)
    leaver = await one.sit(table_id, 500)
    await two.sit(table_id, 500)
    await first.tables.JoinWaitlist(api.JoinWaitlistRequest(table_id=table_id))
    waiting = asyncio.create_task(second.wait_for_seat(table_id, 600))
    await leaver.wait_until(lambda: leaver.state.info.waiting == 2)
    await leaver.leave()
    with refused("TABLE_FULL"):
        await stranger.sit(table_id, 500)
    await first.tables.LeaveWaitlist(api.LeaveWaitlistRequest(table_id=table_id))
    assert (await waiting).seat.stack == 600


async def test_a_private_table_is_for_the_invited(club):
    size = 10**6 + hash(club.unique("")) % 10**9
    table_id, guest = await club.table(invitation_only=True, size=size), await club.player()
    lobby = api.ListTablesRequest(min_stake=size, max_stake=size)
    for attempt in (guest.watch(table_id), guest.sit(table_id, 500)):
        with refused("NOT_INVITED"):
            await attempt
    assert not (await guest.tables.ListTables(lobby)).tables

    await club.manage("InvitePlayer", table_id, player_id=guest.id)
    assert [table.id for table in (await guest.tables.ListTables(lobby)).tables] == [table_id]
    watching = await guest.watch(table_id)
    await club.manage("InvitePlayer", table_id, player_id=guest.id, revoke=True)
    with refused("NOT_INVITED"):
        await watching.wait_closed()


async def test_an_admin_lists_the_invitations_that_stand(club):
    table_id = await club.table(invitation_only=True)
    request = ListInvitationsRequest(table_id=table_id)
    assert (await club.staff.admin.ListInvitations(request)).player_ids == []
    for player_id in ("zoë", "bob", "ann", "bob"):
        await club.manage("InvitePlayer", table_id, player_id=player_id)
    assert (await club.staff.admin.ListInvitations(request)).player_ids == ["ann", "bob", "zoë"]
    await club.manage("InvitePlayer", table_id, player_id="bob", revoke=True)
    assert (await club.staff.admin.ListInvitations(request)).player_ids == ["ann", "zoë"]

    with refused("PERMISSION_DENIED"):
        await (await club.client(club.room.token("ann"))).admin.ListInvitations(request)
    with refused("TABLE_NOT_FOUND"):
        await club.staff.admin.ListInvitations(ListInvitationsRequest(table_id="nowhere"))


async def test_the_lobby_filters_pages_and_has_live_figures(club):
    size = 10**6 + hash(club.unique("")) % 10**9
    razz = [await club.table("razz", size=size) for _ in range(3)]
    full = await club.game(10, 10, seats=2, size=size)
    await full.ended(1)

    async def listed(**filters):
        request = api.ListTablesRequest(min_stake=size, max_stake=size, page_size=2, **filters)
        return [
            table
            async for page in pages(club.staff.tables.ListTables, request)
            for table in page.tables
        ]

    assert [table.id for table in await listed(with_free_seat=True)] == sorted(razz)
    [table] = await listed(game_id="holdem")
    assert (table.seats_taken, table.hands > 0, table.average_pot > 0) == (2, True, True)
