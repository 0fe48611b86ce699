"""Checks one table's seats against the ledger, also where the table itself cannot."""

from collections import Counter

from dealerd.api.v1.ledger_pb2 import EscrowBalance
from dealerd.api.v1.tables_pb2 import TABLE_STATUS_FROZEN
from dealerd.api.v1.updates_pb2 import TableSnapshot
from dealerd.runtime.errors import Refused, Unavailable
from dealerd.runtime.ledger import LedgerClient
from dealerd.runtime.repeats import is_final
from dealerd_services.table.play import commands
from dealerd_services.table.play.answers import Answer
from dealerd_services.table.refusals import TableNotFound
from dealerd_services.table.replica.router import Router


async def audit_seats(router: Router, ledger: LedgerClient, table_id: str) -> Answer:
    try:
        return await router.ask(table_id, commands.AuditSeats())
    except Refused as refused:
        if not is_final(refused):
            raise
    # Nothing is posted for a table that is frozen, missing or unreadable, so two looks will do.
    held = await ledger.escrow_balances(table_ids=[table_id])
    try:
        looked = await router.ask(table_id, commands.Look(()))
    except Refused as refused:
        if not is_final(refused):
            raise
        is_nowhere = refused.reason == TableNotFound.reason and not held
        problems = [] if is_nowhere else [refused.message, *map(_unaccounted, held)]
    else:
        snapshot = TableSnapshot.FromString(looked.snapshot)
        if snapshot.table.status != TABLE_STATUS_FROZEN:
            raise Unavailable(f"{table_id} has come to life during its audit: ask again")
        problems = _of_frozen(snapshot, held)
    return Answer(seats_checked=len(held), problems=tuple(problems))


def _unaccounted(balance: EscrowBalance) -> str:
    return (
        f"at {balance.table_id}, the ledger holds {balance.amount} for {balance.player_id},"
        " and no seat is known"
    )


def _of_frozen(snapshot: TableSnapshot, balances: list[EscrowBalance]) -> list[str]:
    """A hand in play has moved no money yet, so its players count as they began it."""
    table_id = snapshot.table.id
    stacks = {each.player_id: each.starting_stack for each in snapshot.hand.start.players}
    seated = Counter[str]()
    for seat in snapshot.seats:
        seated[seat.player_id] = stacks.get(seat.player_id, seat.stack) + seat.pending_chips
    held = Counter[str]()
    for balance in balances:
        held[balance.player_id] += balance.amount
    totals = f"the ledger holds {held.total()} for its seats, and they have {seated.total()}"
    return [f"{table_id} is frozen: {totals}"] + [
        f"at {table_id}, the ledger holds {held[player]} for {player},"
        f" whose seat has {seated[player]}"
        for player in sorted(held.keys() | seated.keys())
        if held[player] != seated[player]
    ]
