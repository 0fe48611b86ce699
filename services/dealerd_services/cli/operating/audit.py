"""`dealerd audit`: check the books."""

import json
from dataclasses import dataclass, field
from typing import Annotated, Any

import grpc
import typer

from dealerd.api.v1.admin_pb2 import AuditRoomRequest
from dealerd.api.v1.tournament_service_pb2 import AuditTournamentsRequest
from dealerd.api.v1.wallet_pb2 import AuditLedgerRequest, AuditLedgerResponse, ListCurrenciesRequest
from dealerd.client import Player, Refused
from dealerd.formats.story import format_chips, printable
from dealerd_services.cli.common.clients import open_operator
from dealerd_services.cli.common.connection import RoomConnection, reaches_room

_AUDIT_SECONDS = 600
_NO_SERVICE = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.UNIMPLEMENTED)
_TOTALS = ("deposits", "withdrawals", "guarantees", "players", "seats", "prize_pools", "rake")

app = typer.Typer()


@dataclass
class RoomAudit:
    ledger: AuditLedgerResponse
    tables: int
    seats: int
    tournaments: int | None = None
    """None if they were not checked."""
    problems: list[str] = field(default_factory=list)


async def audit_room(staff: Player, *, tournaments: bool = True) -> RoomAudit:
    """Each service checks its own part at one instant, so play can go on meanwhile."""
    ledger = await staff.wallet.AuditLedger(AuditLedgerRequest(), timeout=_AUDIT_SECONDS)
    room = await staff.admin.AuditRoom(
        AuditRoomRequest(table_ids=ledger.table_ids), timeout=_AUDIT_SECONDS
    )
    audit = RoomAudit(ledger, room.tables, room.seats, problems=[*ledger.problems, *room.problems])
    if not tournaments and not ledger.tournament_ids:
        return audit
    try:
        checked = await staff.tournaments.AuditTournaments(
            AuditTournamentsRequest(tournament_ids=ledger.tournament_ids), timeout=_AUDIT_SECONDS
        )
    except Refused as refused:
        if refused.code not in _NO_SERVICE:
            raise
        # A room may run without tournaments, but money in a prize pool must be accounted for.
        if ledger.tournament_ids:
            audit.problems.append(f"prize pools hold money, and cannot be checked: {refused}")
    else:
        audit.tournaments = checked.tournaments
        audit.problems += checked.problems
    return audit


@app.command()
@reaches_room
async def audit(
    room: RoomConnection,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Check that every transaction balances, every balance equals its entries, and every seat
    and prize pool agrees with its table or tournament.

    It is right also during play. Exits with 1, naming each problem, if there is one.
    """
    async with open_operator(room) as staff:
        found = await audit_room(staff)
        listed = await staff.wallet.ListCurrencies(ListCurrenciesRequest())
    if as_json:
        print(json.dumps(_facts(found)))
    else:
        decimals = {currency.code: currency.decimal_places for currency in listed.currencies}
        print("\n".join(map(printable, _lines(found, decimals))))
    if found.problems:
        raise typer.Exit(1)


def _facts(found: RoomAudit) -> dict[str, Any]:
    return {
        "ledger_balanced": not found.problems,
        "transactions": found.ledger.transactions,
        "accounts": found.ledger.accounts,
        "tables": found.tables,
        "seats": found.seats,
        "tournaments": found.tournaments,
        "totals": {
            totals.currency: {name: getattr(totals, name) for name in _TOTALS}
            for totals in found.ledger.totals
        },
        "problems": found.problems,
    }


def _lines(found: RoomAudit, decimals: dict[str, int]) -> list[str]:
    ledger = found.ledger
    unchecked = "not checked, as their service does not answer"
    lines = [
        f"Ledger       {ledger.transactions:,} transactions, {ledger.accounts:,} accounts",
        f"Tables       {found.tables:,}, with {found.seats:,} seat accounts",
        f"Tournaments  {unchecked if found.tournaments is None else f'{found.tournaments:,}'}",
    ]
    for totals in ledger.totals:
        places = decimals.get(totals.currency, 0)
        amounts = {name: format_chips(getattr(totals, name), places) for name in _TOTALS}
        width = max(map(len, amounts.values()))
        lines += ["", totals.currency]
        lines += [f"  {n.replace('_', ' '):<12} {text:>{width}}" for n, text in amounts.items()]
    lines.append("")
    lines += [f"PROBLEM  {problem}" for problem in found.problems]
    lines.append("The books do not balance." if found.problems else "The books balance.")
    return lines
