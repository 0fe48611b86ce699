"""Short ways to call the tournament service."""

from dealerd.api.v1 import tournament_service_pb2 as api
from dealerd.api.v1 import tournaments_pb2 as pb

QUICK = pb.BlindStructure(starting_stack=500, levels=[pb.BlindLevel(big_blind=50, hands=2)])
SLOW = pb.BlindStructure(starting_stack=500, levels=[pb.BlindLevel(big_blind=10, seconds=3600)])


def config_of(**fields):
    usual = {"game_id": "holdem", "buy_in": 100, "fee": 10, "max_players": 9, "structure": QUICK}
    return pb.TournamentConfig(**usual | fields)


async def create(club, **config):
    name = club.unique("event")
    await send(club.staff, "CreateTournament", name, config=config_of(**config))
    return name


def send(caller, method, name, **fields):
    request = getattr(api, f"{method}Request")(tournament_id=name, **fields)
    return getattr(caller.tournaments, method)(request)


async def view_of(caller, name):
    return (await send(caller, "GetTournament", name)).view


async def last_view(club, name):
    return [view async for view in club.staff.standings(name)][-1]


async def listed(caller, **filters):
    page = await caller.tournaments.ListTournaments(api.ListTournamentsRequest(**filters))
    return [each.id for each in page.tournaments]


async def problems(club, name):
    request = api.AuditTournamentsRequest(tournament_ids=[name])
    return (await club.staff.tournaments.AuditTournaments(request)).problems
