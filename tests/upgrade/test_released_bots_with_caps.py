"""The release's bot at a table with caps and straddles that it has never heard of."""

import asyncio

import pytest

from dealerd.api.v1.events_pb2 import POST_KIND_STRADDLE
from dealerd.api.v1.tables_pb2 import Rake
from tests.support.club import told
from tests.upgrade.test_released_programs import run

HANDS = 12
OPTIONS = {"straddle": "on", "button_straddle": "on", "restraddles": "2", "hand_cap": "20"}


@pytest.mark.long
async def test_it_plays_on_verifies_every_deal_and_posts_only_its_own_straddle(
    release, club, tmp_path
):
    source = (release / "examples/bot.py").read_text()
    source = "from dealerd.api.v1.tables_pb2 import Preferences\n" + source.replace(
        "sit(table_id, buy_in)", "sit(table_id, buy_in, preferences=Preferences(straddle=True))"
    )
    (tmp_path / "examples").mkdir()
    (tmp_path / "examples/bot.py").write_text(source)
    rake = Rake(basis_points=1000, caps={2: 1, 4: 2})
    table_id = await club.table(paused=True, options=OPTIONS, rake=rake)
    watching, ended = await club.staff.watch(table_id), []
    watching.on_hand(ended.append)

    async def resume():
        await watching.wait_until(lambda: len(watching.state.seats) == 4)
        await club.manage("ResumeTable", table_id)

    bot = release / ".venv/bin/python", tmp_path, "bot.py", club.room.address
    tokens = [club.room.token(player.id) for player in await club.players(4)]
    async with asyncio.timeout(120):
        bots = [run(*bot, token, table_id, 1000, HANDS) for token in tokens]
        _, *printed = await asyncio.gather(resume(), *bots)
    assert all(int(each.split()[0]) >= HANDS for each in printed), printed

    await watching.wait_until(lambda: len(ended) >= HANDS)
    for hand in ended[:HANDS]:
        posts = told(hand.updates, "posted")
        assert [post.amount for post in posts if post.kind == POST_KIND_STRADDLE] == [20]
        assert hand.summary.rake == 2
        assert min(p.finishing_stack - p.starting_stack for p in hand.summary.players) == -20
