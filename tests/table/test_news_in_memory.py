"""What news makes of a table, and of the rows that are kept."""

import asyncio
from datetime import UTC, datetime
from random import Random

import pytest

from dealerd.api.v1 import lobby_pb2 as api
from dealerd.runtime.errors import InvalidArgument, Unavailable
from dealerd_services.table.api.news.cursor import MOST_TOLD, Cursor
from dealerd_services.table.api.news.followed_table import FollowedTable
from dealerd_services.table.api.news.places import Places
from dealerd_services.table.play import commands
from dealerd_services.table.store.news import KeptNews
from tests.support.club import passive_action

PLAYERS = ("p1", "p2", "p3", "p4", "p5")


class Follower:
    """A `FollowedTable` on a table in memory, whose updates the test hands over or loses."""

    def __init__(self, table):
        self.table = table
        self.is_down = False
        self.looks = []
        self.told = {}
        self._offered = len(table.views)

        async def start():
            self.followed = FollowedTable(api.NewsTable(id=table.id), self._ask, self._tell)
            self.followed.players.update(PLAYERS)

        table.run(start())
        table.let_pass(0.1)

    async def _ask(self, _table_id, look):
        if self.is_down:
            raise Unavailable("no owner")
        self.looks.append(look)
        reply = asyncio.get_running_loop().create_future()
        self.table.post(look, reply.set_result)
        return await reply

    def _tell(self, player):
        self.told[player] = self.followed.place_of(player, 0)

    def catch_up(self, is_lost=lambda: False):
        while views := self.table.views[self._offered :]:
            self._offered += len(views)
            for view in views:
                if not is_lost():
                    self.followed.offer(view)
            self.followed.hint(views[-1].sequence)
            self.table.let_pass(0.05)


def true_places(table):
    """From the owner's own state, with no snapshot or update in between."""
    state, hand = table.loaded.table, table.loaded.hand
    places = dict.fromkeys(PLAYERS)
    for position, waiting in enumerate(state.waitlist, 1):
        places[waiting.player_id] = (0, 0, position, False, 0)
    for number, seat in state.seats.items():
        turn = hand.turns[number].prompt_id if hand and number in hand.turns else 0
        places[seat.player_id] = (number, seat.stack + seat.pending, 0, bool(seat.held_until), turn)
    return places


def outline(place):
    return place and (
        place.seat,
        place.chips,
        place.queue_position,
        place.HasField("held_until"),
        place.turn.prompt_id,
    )


@pytest.mark.parametrize(("game", "loss"), [("holdem", 0), ("anaconda", 0), ("holdem", 0.2)])
def test_each_player_is_told_their_true_place_through_losses_and_failovers(
    memory_table, game, loss
):
    table, rng = memory_table(game, stacks=[10**5] * 3, seats=3), Random(1)
    follower = Follower(table)
    script = {
        2: lambda: table.ask("p4", commands.JoinWaitlist, "p4"),
        4: lambda: table.ask("p5", commands.JoinWaitlist, "p5"),
        6: lambda: table.ask("p1", commands.AddChips, 500),
        9: table.fail_over,
        12: lambda: table.manage(commands.Kick, "p3"),
        15: lambda: table.manage(commands.Void, table.start().number),
    }
    seen = set()
    for number in range(40):
        script.get(number, lambda: table.act(passively(table, rng), table.turn()))()
        follower.catch_up(lambda: rng.random() < loss)
        told = {player: outline(place) for player, place in follower.told.items()}
        assert told == true_places(table)
        seen.add(told["p4"])
    assert {None, (0, 0, 1, False, 0), (3, 0, 0, True, 0)} == seen
    assert set(follower.looks) == {commands.Look((), entering=())}
    assert loss or len(follower.looks) == 4


def passively(table, rng):
    return passive_action(table.prompt(), folding=rng.random() < 0.2)


def test_a_table_that_does_not_answer_is_marked_until_it_does(memory_table):
    table = memory_table()
    table.turn()
    follower = Follower(table)
    follower.is_down = True
    table.play("call")
    follower.catch_up(lambda: True)
    assert (follower.told["p1"].unreachable, follower.told["p1"].seat) == (True, 1)
    follower.is_down = False
    table.let_pass(2)
    assert not follower.told["p1"].unreachable
    assert outline(follower.told["p1"]) == true_places(table)["p1"]


def test_a_session_hears_nothing_of_a_hand_that_began_before_it(memory_table):
    table = memory_table()
    player, began = f"p{table.turn()}", table.now
    places = Places(table.snapshot())
    assert places.place_of(player, cards_from=began - 60).HasField("turn")
    later = places.place_of(player, cards_from=began + 1)
    assert (later.HasField("turn"), later.chips) == (False, 1000)


def test_news_has_no_field_for_a_card_or_a_player():
    def texts(message):
        for field in message.fields:
            if field.message_type:
                yield from texts(field.message_type)
            elif field.type in (field.TYPE_STRING, field.TYPE_BYTES):
                yield f"{message.name}.{field.name}"

    assert set(texts(api.WatchNewsResponse.DESCRIPTOR)) == {
        "WatchNewsResponse.cursor",
        *(f"NewsTable.{name}" for name in ("id", "name", "tournament_id", "currency")),
        # These are made from `TableConfig` alone.
        *(f"SettingChange.{name}" for name in ("key", "before", "after")),
    }


def row(seconds, kind=api.NEWS_KIND_CASHED_OUT, tournament=""):
    item = api.News(kind=kind, chips=seconds, table=api.NewsTable(tournament_id=tournament))
    return KeptNews(datetime.fromtimestamp(10**9 + seconds, UTC), item.SerializeToString())


def test_a_cursor_tells_each_row_once_also_one_that_commits_late():
    cursor = Cursor()
    for kept, new in [([1, 1000], [1, 1000]), ([1, 1000], []), ([1, 999, 1000], [999]), ([], [])]:
        cursor = Cursor(str(cursor))
        assert [item.chips for item in cursor.advance([*map(row, kept)])] == new
    # A rewind has lost two rows.
    assert [item.chips for item in cursor.advance([row(1), row(1001)])] == [1001]


def test_only_the_last_100_are_told_and_their_cursor_is_taken_back():
    cursor, kept = Cursor(), [*map(row, range(2 * MOST_TOLD))]
    assert [item.chips for item in cursor.advance(kept)] == [*range(100, 200)]
    assert Cursor(str(cursor)).advance(kept) == []


@pytest.mark.parametrize("text", ["?", "AAAA", "李", "A" * 3200])
def test_a_cursor_that_is_none_is_refused(text):
    with pytest.raises(InvalidArgument, match="cursor"):
        Cursor(text)


def test_a_seat_after_leaving_with_chips_is_a_move_and_a_re_entry_is_none():
    start, left, out = (
        api.NEWS_KIND_TOURNAMENT_STARTED,
        api.NEWS_KIND_LEFT,
        api.NEWS_KIND_KNOCKED_OUT,
    )
    story = [(start, "a"), (left, "a"), (start, "b"), (start, "a"), (out, "a"), (start, "a")]
    told = Cursor().advance([row(number, *each) for number, each in enumerate(story)])
    assert [item.kind for item in told] == [start, left, start, api.NEWS_KIND_MOVED, out, start]
