"""Asks each replica for what 0.1.0 lacks. Today's Python runs this, beside `roll.py`.

Arguments: an admin's token, a folder, the answer that is due, and the addresses of a new table
replica, a new tournament replica and any table replica.
"""

import asyncio
import sys
from pathlib import Path

from dealerd.api.v1 import admin_pb2 as admin
from dealerd.api.v1.tournament_service_pb2 import CancelTournamentRequest, CreateTournamentRequest
from dealerd.api.v1.tournaments_pb2 import TournamentConfig
from dealerd.client import Client, Refused
from tests.support.club import table_config
from tests.support.commands import dealerd_in_process

NEW_OPTION = {"showdown": "all"}


async def answer(call):
    try:
        await call
    except Refused as refused:
        return refused.reason
    return "OK"


async def main(token, folder, due, table, tournament, other):
    name, plain = due.lower(), table_config("holdem")
    async with Client(table, token) as staff, Client(tournament, token) as director:
        create, update = staff.admin.CreateTable, staff.admin.UpdateTable
        await create(admin.CreateTableRequest(table_id=name, config=plain))
        event = TournamentConfig(game_id="holdem", max_players=2, options=NEW_OPTION)
        calls = [
            update(admin.UpdateTableRequest(table_id=name, config=plain, ask_players=True)),
            director.tournaments.CreateTournament(
                CreateTournamentRequest(tournament_id=name, config=event)
            ),
        ]
        news = ({"options": NEW_OPTION}, {"bomb_pot": {"every": 5, "ante": 20}})
        for number, new in enumerate(news):
            config = table_config("holdem", **new)
            calls.append(
                create(admin.CreateTableRequest(table_id=f"{name}{number}", config=config))
            )
            calls.append(update(admin.UpdateTableRequest(table_id=name, config=config)))
        answers = await asyncio.gather(*map(answer, calls))
        assert set(answers) == {due}, answers
        if due == "OK":
            cancel = CancelTournamentRequest(tournament_id=name, reason="test")
            await director.tournaments.CancelTournament(cancel)

    file = Path(folder) / "tables.toml"
    file.write_text(f'[[table]]\nid = "{name}"\nstakes = "10/20"')
    words = ("table", "apply", file, "--ask-players", "--address", other, "--token", token)
    done = await asyncio.to_thread(dealerd_in_process, *words)
    assert ("updated" if due == "OK" else "the upgrade is not complete") in done.stdout, done


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
