"""Clocks, queues, invitations and the lobby, through the real services."""

import asyncio

from dealerd.api.v1 import events_pb2 as events
from dealerd.api.v1 import table_service_pb2 as api
from dealerd.api.v1.hands_pb2 import GetHandRequest, ListHandsRequest
from dealerd.api.v1.prompts_pb2 import AdvanceAction
from dealerd.api.v1.tables_pb2 import SEAT_STATUS_SITTING_OUT, Preferences
from dealerd.client import pages
from tests.support.club import FUNDS, refused, told
from tests.support.waiting import wait_until

HURRIED = {"action_seconds": 0.05, "time_bank_seconds": 0, "disconnect_grace_seconds": 0}


async def heard(seat):
    updates = []
    seat.on_update(updates.append)
    return updates


async def test_the_return_window_survives_a_sit_that_fails(club):
    game = await club.game(200, 200, max_buy_in=200, timing={"return_window_seconds": 3600})
    await game.turn()
    await club.manage("PauseTable", game.id)
    await game.play("fold")
    await game.ended(1)
    seat = max(game.seats, key=lambda seat: seat.seat.stack)
    player = game.player_at(seat)
    assert await seat.leave() == 205
    for _ in range(2):
        with refused("BAD_BUY_IN", "205 to 205"):
            await player.sit(game.id, 200)
        assert await (await player.sit(game.id, 205)).leave() == 205


async def test_g6_a_disconnected_big_blind_gets_grace_and_then_checks(club):
    game = await club.game(
        1000, 1000, timing={"time_bank_seconds": 0, "disconnect_grace_seconds": 0.2}
    )
    small = await game.turn()
    big = next(seat for seat in game.seats if seat is not small)
    await game.player_at(big).close()
    config = small.state.info.config
    config.timing.action_seconds = 0.2
    await club.manage("UpdateTable", game.id, config=config)
    updates = await heard(small)
    await small.call()
    await wait_until(lambda: told(updates, "timed_out"))
    clocks = {
        turn.deadline.ToNanoseconds()
        for u in updates
        for turn in u.turns.turns
        if turn.prompt_id == updates[-3].turns.turns[0].prompt_id
    }
    assert (len(clocks), told(updates, "acted")[1].kind) == (2, events.ACTION_KIND_CHECK)


async def test_timeouts_sit_a_player_out_and_a_long_absence_cashes_them_out(club):
    game = await club.game(1000, 1000, timing=HURRIED | {"absence_seconds": 0.3})
    updates = await heard(await club.staff.watch(game.id))
    [left, *_] = await wait_until(lambda: told(updates, "player_left"))
    player = next(each for each in game.players if each.id == left.player_id)
    assert left.cause == events.LEAVE_CAUSE_ABSENT
    assert SEAT_STATUS_SITTING_OUT in [seat.status for seat in told(updates, "seat_changed")]
    assert await club.balance(player) == FUNDS - 1000 + left.chips


async def test_the_time_bank_runs_after_the_clock_and_is_used_up(club):
    def bank(seat):
        [turn] = seat.state.turns
        return (turn.deadline.ToDatetime() - turn.time_bank_starts.ToDatetime()).total_seconds()

    game = await club.game(1000, 1000, timing={"action_seconds": 0.05, "time_bank_seconds": 600})
    seat = await game.turn()
    assert round(bank(seat)) == 600
    starts = seat.state.turns[0].time_bank_starts.ToNanoseconds()

    async def in_the_bank():
        return (await club.snapshot(game.id)).time.ToNanoseconds() > starts + 10**8

    await wait_until(in_the_bank)
    await game.play("call, check, check")
    assert await game.turn() is seat
    assert bank(seat) < 599.95


async def test_an_action_in_advance_is_used_or_dropped(club):
    game = await club.game(1000, 1000, 1000)
    start = await game.start()
    small, big = game.at(start.small_blind_seat), game.at(start.big_blind_seat)
    await small.act_in_advance(AdvanceAction(call=5))
    await big.act_in_advance(AdvanceAction(check_or_fold=True))
    await game.play("raise 30")
    assert (await game.turn(), small.advance_action) == (small, AdvanceAction())
    await game.play("call")
    await game.turn()
    assert told(big.hand_updates, "acted")[-1].kind == events.ACTION_KIND_FOLD
    stale = api.ActInAdvanceRequest(table_id=game.id, seen_sequence=1, action=AdvanceAction(call=0))
    with refused("WRONG_HAND"):
        await game.player_at(small).tables.ActInAdvance(stale)


async def test_a_stack_is_topped_up_between_hands(club):
    game = await club.game(500, 500, preferences=Preferences(top_up_to=500))
    await game.play("fold")
    await game.ended(1)
    await game.finish(folding=True)
    await club.manage("PauseTable", game.id)
    await game.finish(folding=True)
    await wait_until(lambda: min(seat.seat.stack for seat in game.seats) == 500)
    assert await club.problems(game.id) == []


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


async def test_a_held_seat_runs_out(club):
    table_id = await club.table(seats=2, paused=True, timing={"seat_hold_seconds": 0.05})
    one, two, sleeper, next_in_line = await club.players(4)
    await one.sit(table_id, 500)
    updates = await heard(await two.sit(table_id, 500))
    await sleeper.tables.JoinWaitlist(api.JoinWaitlistRequest(table_id=table_id))
    await club.manage("KickPlayer", table_id, player_id=one.id)
    await wait_until(lambda: len(told(updates, "player_left")) == 2)
    assert [each.cause for each in told(updates, "player_left")] == [
        events.LEAVE_CAUSE_KICKED,
        events.LEAVE_CAUSE_ABSENT,
    ]
    assert (await next_in_line.sit(table_id, 500)).seat.seat == 1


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


async def test_a_player_pages_through_their_own_hands_only(club):
    game = await club.game(1000, 1000)
    for _ in range(5):
        await game.finish(folding=True)
    player = game.players[0]
    numbers = [
        [hand.number for hand in page.hands]
        async for page in pages(player.hands.ListHands, ListHandsRequest(page_size=2))
    ]
    assert numbers == [[5, 4], [3, 2], [1]]
    later = ListHandsRequest(
        table_id=game.id, player_id=player.id, since=game.hands[3].summary.start_time
    )
    assert [hand.number for hand in (await club.staff.hands.ListHands(later)).hands] == [5, 4]
    with refused("PERMISSION_DENIED"):
        await player.hands.ListHands(ListHandsRequest(player_id=game.players[1].id))
    with refused("HAND_NOT_FOUND"):
        await player.hands.GetHand(GetHandRequest(table_id=game.id, number=6))
