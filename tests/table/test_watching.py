"""Streams: snapshots, resumes, delays, heartbeats and readers who fall behind."""

import asyncio
import time

import pytest

from dealerd.api.v1.events_pb2 import ACTION_KIND_CHECK
from dealerd.api.v1.hands_pb2 import GetHandRequest, GetProofRequest
from dealerd.api.v1.prompts_pb2 import Action
from dealerd.api.v1.table_service_pb2 import (
    ActRequest,
    GetTableRequest,
    LeaveRequest,
    PlayCommand,
    PlayRequest,
    SitRequest,
    WatchRequest,
)
from dealerd.api.v1.table_service_pb2_grpc import TableServiceStub
from dealerd.client import TableState
from dealerd.client.bots import play_hands
from dealerd.poker import catalogue
from dealerd.runtime.errors import Refused
from dealerd_services.table.api.streams.send_buffer import SendBuffer
from tests.support.club import RESHUFFLED, refused, told
from tests.support.streams import published_hands
from tests.support.waiting import wait_until


async def messages(player, **wanted):
    async for response in player.tables.Watch(WatchRequest(**wanted)):
        for message in response.messages:
            yield message


async def test_a_resumed_and_a_delayed_stream_get_what_is_due_and_then_a_heartbeat(club):
    """Side by side, since a heartbeat takes six quiet seconds."""
    await asyncio.gather(
        a_resume_gives_exactly_what_was_missed(club),
        neither_a_failed_sit_nor_the_history_gets_round_the_delay(club),
        a_seated_player_lifts_the_delay_for_their_own_stream_and_no_other(club),
    )


async def a_resume_gives_exactly_what_was_missed(club):
    game = await club.game(1000, 1000)
    hand = await game.finish()
    await game.turn()
    player = next(each for each in game.players if each.id == hand.updates[1].private[0].player_id)
    stream = messages(player, table_id=game.id, after_sequence=hand.updates[0].sequence)
    assert [(await anext(stream)).update for _ in hand.updates[1:]] == hand.updates[1:]
    heartbeat = await anext(
        message.heartbeat async for message in stream if message.HasField("heartbeat")
    )
    assert dict(heartbeat.sequences) == {game.id: game.seats[0].state.sequence}


async def neither_a_failed_sit_nor_the_history_gets_round_the_delay(club):
    game = await club.game(1000, 1000, timing={"spectator_delay_seconds": 600})
    spectator = await club.player(funds=0)
    stream = messages(spectator, table_id=game.id)
    first = asyncio.ensure_future(anext(stream))
    await game.finish()
    with refused("INSUFFICIENT_FUNDS"):
        await spectator.tables.Sit(SitRequest(table_id=game.id, buy_in=1000))
    with refused("HAND_NOT_FOUND"):
        await spectator.hands.GetHand(GetHandRequest(table_id=game.id, number=1))
    with refused("HAND_NOT_FOUND"):
        await spectator.hands.GetProof(GetProofRequest(table_id=game.id, number=1))
    await game.players[0].hands.GetHand(GetHandRequest(table_id=game.id, number=1))
    message = await first
    while not message.HasField("heartbeat"):
        assert not message.HasField("update")
        message = await anext(stream)


async def a_seated_player_lifts_the_delay_for_their_own_stream_and_no_other(club):
    """The manual warns of this, and says that spectators need a stream of their own."""
    game = await club.game(1000, 1000, timing={"spectator_delay_seconds": 600})
    await game.turn()
    sharing = game.players[0].attach(club.room.token(club.unique("spectator")))
    beside = await sharing.watch(game.id)
    stream = messages(await club.player(funds=0), table_id=game.id)
    first = asyncio.ensure_future(anext(stream))
    await game.finish()
    await beside.wait_until(lambda: beside.state.hand and beside.state.hand.number == 2)
    assert not beside.cards
    assert (await first).HasField("heartbeat")


async def test_g6_a_player_whose_stream_has_closed_gets_the_grace(club):
    timing = {"time_bank_seconds": 0, "disconnect_grace_seconds": 0.2}
    game = await club.game(1000, 1000, timing=timing)
    small = await game.turn()
    big = next(seat for seat in game.seats if seat is not small)
    await game.player_at(big).close()
    config = small.state.info.config
    config.timing.action_seconds = 0.2
    await club.manage("UpdateTable", game.id, config=config)
    updates = []
    small.on_update(updates.append)
    await small.call()
    await wait_until(lambda: told(updates, "timed_out"))
    turns = [turn for update in updates for turn in update.turns.turns]
    first = next(turn for turn in turns if turn.seat == big.seat.seat)
    clocks = {turn.deadline.ToNanoseconds() for turn in turns if turn.prompt_id == first.prompt_id}
    assert (len(clocks), told(updates, "acted")[1].kind) == (2, ACTION_KIND_CHECK)


async def test_a_watch_from_the_sits_sequence_has_a_hand_that_was_over_before_it(club):
    table_id = await club.table()
    early, late = await club.players(2)
    seat = await early.sit(table_id, 1000, seat=1)
    hands = seat.hands()
    sat = await late.tables.Sit(SitRequest(table_id=table_id, buy_in=1000))
    await seat.wait_until(lambda: seat.state.turns)
    await (seat.fold() if seat.prompt else late.tables.Leave(LeaveRequest(table_id=table_id)))
    hand = await anext(hands)
    stream = messages(late, table_id=table_id, after_sequence=sat.sequence)
    ended = await anext(
        found async for message in stream if (found := told([message.update], "hand_ended"))
    )
    assert (hand.summary.number, ended[0].summary.number) == (1, 1)


async def test_a_resume_from_nowhere_gets_a_snapshot_with_the_players_cards_and_prompt(club):
    game = await club.game(1000, 1000)
    seat = await game.turn()
    first = await anext(messages(game.player_at(seat), table_id=game.id, after_sequence=2**63))
    [private] = first.snapshot.private
    assert (list(private.holding.names), private.prompt) == (seat.cards, seat.prompt)
    with refused("TABLE_NOT_FOUND"):
        await anext(messages(club.staff, table_id="nowhere"))


async def test_a_spectator_is_delayed_and_a_player_is_not(club):
    game = await club.game(1000, 1000, timing={"spectator_delay_seconds": 0.5})
    spectator = await club.player(funds=0)
    watching = await spectator.watch(game.id)
    lateness = []
    watching.on_update(
        lambda update: lateness.append(time.time() - update.time.ToNanoseconds() / 1e9)
    )
    await game.finish()
    await watching.wait_until(lambda: watching.state.hand and watching.state.hand.number == 2)
    assert min(lateness) >= 0.5
    peek = (await spectator.tables.GetTable(GetTableRequest(table_id=game.id))).snapshot
    assert (peek.table.id, peek.HasField("hand"), list(peek.seats)) == (game.id, False, [])


async def test_a_detached_player_is_forgotten_by_a_shared_stream(room, club, channel_to):
    game = await club.game(1000, 1000)
    seat = await game.turn()
    guest = game.player_at(seat).id
    [opener] = [player.id for player in game.players if player.id != guest]
    stream = TableServiceStub(channel_to(room.address)).Play(
        metadata=[("authorization", f"Bearer {room.token(opener)}")]
    )
    received = []

    async def read():
        response = await stream.read()
        received.extend(response.messages)
        return response.answers

    async def refusal_of(**command):
        await stream.write(PlayRequest(commands=[PlayCommand(**command)]))
        while not (answers := await read()):
            pass
        return answers[0].refusal.reason

    async def private_parts_of_next_hand():
        await game.finish(folding=True)
        received.clear()
        sequence = (await game.turn()).state.sequence
        while not any(message.update.sequence >= sequence for message in received):
            await read()
        return {part.player_id for message in received for part in message.update.private}

    assert await refusal_of(attach_token=room.token(guest)) == ""
    assert await refusal_of(watch=WatchRequest(table_id=game.id), also_player_ids=[guest]) == ""
    assert await private_parts_of_next_hand() == {opener, guest}

    assert await refusal_of(detach=True) == "INVALID_ARGUMENT"
    assert await refusal_of(player_id=guest, detach=False) == "INVALID_ARGUMENT"
    assert await refusal_of(player_id=guest, detach=True) == ""
    assert await private_parts_of_next_hand() == {opener}
    act = ActRequest(table_id=game.id, request_id="late", prompt_id=1, action=Action(fold=True))
    assert await refusal_of(player_id=guest, act=act) == "NOT_ATTACHED"
    assert await refusal_of(player_id=guest, detach=True) == "NOT_ATTACHED"
    assert await refusal_of(attach_token=room.token(guest)) == ""
    stream.cancel()


async def test_a_reader_who_never_reads_is_cut_off():
    class NeverRead:
        async def write(self, _):
            await asyncio.Event().wait()

    buffer = SendBuffer(backlog=1000)
    writing = asyncio.create_task(buffer.write_to(NeverRead()))
    while not writing.done():
        buffer.send(bytes(100))
        await asyncio.sleep(0)
    with pytest.raises(Refused, match="too far behind"):
        await writing


def summary(state):
    seats = {
        n: (s.stack, s.wager, s.in_hand, s.status, sorted(s.cards)) for n, s in state.seats.items()
    }
    return seats, [list(board) for board in state.boards], state.pot, list(state.turns)


async def compare_with_snapshots(club, players, game):
    """Gives how many snapshots of a hand in play were compared."""
    table_id = await club.table(game.id, paused=True)
    watching = await club.staff.watch(table_id)
    states = {watching.state.sequence: summary(watching.state)}
    watching.on_update(lambda update: states.update({update.sequence: summary(watching.state)}))
    snapshots = []

    async def take_snapshots():
        while True:
            later = watching.state.sequence + 3
            await watching.wait_until(lambda later=later: watching.state.sequence >= later)
            snapshots.append(await club.snapshot(table_id))

    async def start(bots):
        """The bots wait for one snapshot, however fast they are."""
        for bot in bots:
            bot.hold()
        await club.manage("ResumeTable", table_id)
        await watching.wait_until(lambda: watching.state.turns)
        snapshots.append(await club.snapshot(table_id))
        for bot in bots:
            bot.release()

    async with asyncio.TaskGroup() as tasks:
        taking = tasks.create_task(take_snapshots())
        tally = await play_hands(players, table_id, 2, on_seated=start)
        assert tally.verified + tally.doubts[RESHUFFLED] == 2
        taking.cancel()
    for snapshot in snapshots:
        await watching.wait_until(lambda snapshot=snapshot: snapshot.sequence in states)
        assert summary(TableState(snapshot)) == states[snapshot.sequence], game.id
    return len({snapshot.sequence for snapshot in snapshots if snapshot.HasField("hand")})


async def test_the_clients_state_is_the_tables_in_every_game(room, club):
    """The state that a client builds from events equals a fresh snapshot, in mid-hand."""
    funded = await club.players(4)
    players = [funded[0], *(funded[0].attach(room.token(each.id)) for each in funded[1:])]
    counts = await asyncio.gather(
        *(compare_with_snapshots(club, players, game) for game in catalogue())
    )
    assert min(counts) >= 1
    assert sum(counts) >= 3 * len(counts)


async def test_a_plain_jetstream_consumer_sees_every_hand_in_order(room, club):
    table_id = await club.table(paused=True)
    watching, updates = await club.staff.watch(table_id), []
    watching.on_update(updates.append)
    await play_hands(
        await club.players(4),
        table_id,
        30,
        on_seated=lambda _: club.manage("ResumeTable", table_id),
    )

    async def all_published():
        notices = await published_hands(room.nats_url, table_id)
        return len(notices) == 30 == len(told(updates, "hand_ended")) and notices

    notices = await wait_until(all_published)
    assert [notice.hand for notice in notices] == [
        ended.summary for ended in told(updates, "hand_ended")
    ]


async def test_players_who_join_a_shared_stream_in_mid_play_catch_nobody(club):
    table_id = await club.table()
    first, *others = await club.players(6)
    players = [first, *(first.attach(club.room.token(each.id)) for each in others)]
    tally = await play_hands(players, table_id, 6)
    assert (tally.problems, tally.hands >= 6) == ([], True)
