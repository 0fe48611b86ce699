"""`dealerd bench`: measure this machine, from the engine to a whole room."""

import asyncio
import json
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Annotated

import typer

from dealerd.client import Client
from dealerd_services.benchmarks import cards, engines
from dealerd_services.benchmarks.ledger import LedgerBench
from dealerd_services.benchmarks.load import seated_bots
from dealerd_services.bot_host import NO_RATE_LIMITS, BotHost, operator_token
from dealerd_services.cli.common.output import Json, print_table
from dealerd_services.cli.operating.audit import audit_room
from dealerd_services.local_room.keyfiles import SIGNING_KEY
from dealerd_services.local_room.room import LocalRoom

_ROUNDS = 3
_TABLES = {"batched": 400, "per_player": 150}
_SETTLEMENTS_A_SECOND = 600
# Each figure's name for people, and what it is set against.
_FIGURES = {
    "engine_actions_per_s": ("Engine, actions", "pokerkit_actions_per_s"),
    "batched_actions_per_s": ("Room, batched players, actions", "pokerkit_actions_per_s"),
    "per_player_actions_per_s": ("Room, a stream each, actions", "pokerkit_actions_per_s"),
    "rank_single_per_s": ("Seven cards, singly", "phevaluator_per_s"),
    "rank_batch_per_s": ("Seven cards, in batches", "phevaluator_per_s"),
    "settlements_per_s": ("Settlements over gRPC", "direct_sql_settlements_per_s"),
    "shuffles_per_s": ("Shuffles, committed and signed", ""),
}

app = typer.Typer()


@app.command()
def bench(
    seconds: Annotated[
        float, typer.Option(min=0.1, max=600, help="How long each room figure is measured for.")
    ] = 4,
    as_json: Json = False,
) -> None:
    """Time the engine, the evaluator, the shuffle, the ledger and a whole temporary room.

    It takes about a minute. PokerKit and phevaluator are timed too, where they are installed.
    """
    rates = _Rates(seconds / 16)
    print("Timing the parts.", file=sys.stderr)
    rates.sample(cards.rankers() | {"shuffles_per_s": cards.shuffler()}, _ROUNDS)
    print("Timing a temporary room.", file=sys.stderr)
    problems = asyncio.run(_in_a_room(rates, seconds))
    figures = {name: round(statistics.median(some), 1) for name, some in rates.items()}
    if as_json:
        print(json.dumps({**figures, "ledger_balanced": not problems}))
    else:
        _print(figures)
    for problem in problems:
        print(f"PROBLEM  {problem}", file=sys.stderr)
    raise typer.Exit(int(bool(problems)))


class _Rates(defaultdict[str, list[float]]):
    """A machine's speed drifts, so ours and theirs are timed in turns, all through the run."""

    def __init__(self, seconds: float) -> None:
        super().__init__(list)
        self._seconds = seconds
        self._engines = {"engine_actions_per_s": engines.our_hands()}
        if pokerkit := engines.pokerkit_hands():
            self._engines["pokerkit_actions_per_s"] = pokerkit

    def sample(self, works: Mapping[str, Callable[[], int]] | None = None, rounds: int = 1) -> None:
        for name, work in list({**self._engines, **(works or {})}.items()) * rounds:
            self[name].append(engines.rate(work, self._seconds))


async def _in_a_room(rates: _Rates, seconds: float) -> list[str]:
    problems = []
    services = ("table", "dealer", "evaluator", "wallet")
    async with LocalRoom(services=services, env=NO_RATE_LIMITS) as room:
        key = room.folder.keys[SIGNING_KEY]
        for name, most_tables in _TABLES.items():
            tables = min(most_tables, int(most_tables * seconds))
            async with (
                Client(room.address, operator_token(key), verify=False) as client,
                seated_bots([BotHost(client, key)], tables, own_streams=name != "batched") as crowd,
            ):
                rates.sample()
                flat_out = await crowd.measure(seconds, 0)
                rates.sample()
                halved = await crowd.measure(seconds, 2 * tables / flat_out.actions_per_s)
            rates[f"{name}_actions_per_s"].append(flat_out.actions_per_s)
            rates[f"{name}_half_load_p99_ms"].append(halved.percentile_ms(0.99))
            if flat_out.refusals or halved.refusals:
                problems.append(f"the room refused some of the {name} bots' commands")
        ledger, hands = LedgerBench(room), int(_SETTLEMENTS_A_SECOND * seconds)
        await ledger.open()
        rates["settlements_per_s"].append(await ledger.over_grpc(hands))
        rates["direct_sql_settlements_per_s"].append(await ledger.directly(hands))
        await ledger.close()
        async with Client(room.address, operator_token(key)) as client:
            return problems + (await audit_room(client, tournaments=False)).problems


def _print(figures: dict[str, float]) -> None:
    rows = []
    for name, (title, peer) in _FIGURES.items():
        against = ""
        if peer in figures:
            who = peer.split("_")[0]
            against = f"{figures[name] / figures[peer]:.2f} times {who} ({figures[peer]:,.0f})"
        rows.append((title, f"{figures[name]:,.0f}", against))
    print_table(("", "A second", "Against"), rows, right=("A second",))
    batched, single = (figures[f"{name}_half_load_p99_ms"] for name in _TABLES)
    print("\nAction to update at half of those loads, p99:")
    print(f"{batched:g} ms batched, and {single:g} ms with a stream each.")
