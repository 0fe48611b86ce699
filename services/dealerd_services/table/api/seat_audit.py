"""Checks one table's seats against the ledger, also where the table itself cannot."""

from collections import Counter

from dealerd.api.v1.ledger_pb2 import EscrowBalance
from dealerd.api.v1.tables_pb2 import TABLE_STATUS_FROZEN
from dealerd.api.v1.updates_pb2 import TableSnapshot
from dealerd.runtime.amounts import Units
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
        unaccounted = [await _unaccounted(ledger, balance) for balance in held]
        problems = [] if is_nowhere else [refused.message, *unaccounted]
    else:
        snapshot = TableSnapshot.FromString(looked.snapshot)
        if snapshot.table.status != TABLE_STATUS_FROZEN:
            raise Unavailable(f"{table_id} has come to life during its audit: ask again")
        problems = _of_frozen(snapshot, held)
    return Answer(seats_checked=len(held), problems=tuple(problems))


async def _unaccounted(ledger: LedgerClient, balance: EscrowBalance) -> str:
    amount = (await ledger.units(balance.currency)).figure(balance.amount)
    return (
        f"at {balance.table_id}, the ledger holds {amount} for {balance.player_id},"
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
    figure = Units(snapshot.table.config.currency, snapshot.table.currency_decimals).figure
    totals = (
        f"the ledger holds {figure(held.total())} for its seats,"
        f" and they have {figure(seated.total())}"
    )
    return [f"{table_id} is frozen: {totals}"] + [
        f"at {table_id}, the ledger holds {figure(held[player])} for {player},"
        f" whose seat has {figure(seated[player])}"
        for player in sorted(held.keys() | seated.keys())
        if held[player] != seated[player]
    ]
