"""Stores a small room in mid-play, which every later version must open: `make release`."""

import asyncio
import gzip
import json
import subprocess
from importlib import metadata
from pathlib import Path

from dealerd.api.v1 import tournament_service_pb2 as events
from dealerd.api.v1.hands_pb2 import GetProofRequest
from dealerd.api.v1.table_service_pb2 import AddChipsRequest
from dealerd.api.v1.tables_pb2 import Rake
from dealerd.formats.phh import write_hand
from dealerd_services.local_room.binaries import postgres_folder
from dealerd_services.local_room.keyfiles import KEYRINGS
from dealerd_services.local_room.room import LocalRoom
from tests.support.club import Club, passively

# Each game, with the answers that its last hand has had.
GAMES = {"holdem": 4, "anaconda": 8, "badugi": 5, "horse": 2}


async def fill(club):
    """Gives what a later version must find."""
    facts = {"tables": {}, "balances": {}}
    for name, answers in GAMES.items():
        game = await club.game(300, 400, 500, game=name, rake=Rake(basis_points=500))
        first = await game.finish()
        top_up = AddChipsRequest(table_id=game.id, request_id="top-up", amount=25)
        await game.turn()
        sequence = (await game.players[0].tables.AddChips(top_up)).sequence
        for _ in range(answers):
            await passively(await game.turn())
        await game.turn()
        proof = await game.players[0].hands.GetProof(GetProofRequest(table_id=game.id, number=1))
        facts["tables"][game.id] = {
            "cards": {
                player.id: seat.cards for player, seat in zip(game.players, game.seats, strict=True)
            },
            "pot": game.seats[0].state.pot,
            "top_up": sequence,
            "proof": proof.proof_json,
            "history": write_hand(first.updates),
        }
        facts["balances"] |= {player.id: await club.balance(player) for player in game.players}
    config = {
        "game_id": "holdem",
        "max_players": 4,
        "table_seats": 2,
        "buy_in": 100,
        "structure_id": "sprint",
    }
    await club.staff.tournaments.CreateTournament(
        events.CreateTournamentRequest(tournament_id="stored", config=config)
    )
    entrants = await club.players(4)
    seats = [await player.follow("stored") for player in entrants]
    for player in entrants:
        await player.tournaments.Register(events.RegisterRequest(tournament_id="stored"))
    for seat in seats:
        await seat.wait_until(lambda seat=seat: seat.cards)
    return facts | {"entrants": [player.id for player in entrants]}


def dump(database_url):
    """Plain SQL that any PostgreSQL loads without psql."""
    command = [
        postgres_folder() / "pg_dump",
        "--inserts",
        "--no-owner",
        "--no-privileges",
        database_url,
    ]
    lines = subprocess.check_output(command, text=True).splitlines(keepends=True)
    return "".join(line for line in lines if not line.startswith(("\\", "SET transaction_timeout")))


async def main():
    async with LocalRoom(fast=True) as room, Club(room) as club:
        facts = await fill(club)
        facts |= {
            "keys": {name: room.folder.keys[name] for name in KEYRINGS},
            "sql": dump(room.database_url),
        }
    return facts


if __name__ == "__main__":
    path = Path(__file__).with_name(f"room-{metadata.version('dealerd')}.json.gz")
    if path.exists():
        raise SystemExit(f"{path.name} is released and must not change: raise the version first")
    path.write_bytes(gzip.compress(json.dumps(asyncio.run(main())).encode(), mtime=0))
