"""The two steps of a table's pay-out, and between them its part in the ledger."""

from dealerd.runtime.admin_log import AdminRecord
from dealerd_services.table.play import commands, facts, hours, receipts, settlement
from dealerd_services.table.play.ports import Ports
from dealerd_services.table.play.state import HostedTable, IntentKind, LeaveCause, Schedule, Status
from dealerd_services.table.play.step import Step
from dealerd_services.table.refusals import TableClosed, WrongKindOfTable


class CannotClose(Exception):
    """The money is paid out, and closing the table hit a bug, most likely in its hand."""


def stop(step: Step, command: commands.PayOut) -> None:
    """From here on no chip moves at the table, also if the pay-out is cut short."""
    table = step.table
    hours.set_schedule(step, Schedule())
    if table.status is Status.CLOSED or (table.is_ending and table.frozen):
        return
    if table.tournament_id:
        raise WrongKindOfTable(
            f"{table.id} holds no money: pay out its tournament, {table.tournament_id}"
        )
    step.record(facts.StatusSet(Status.CLOSING, frozen=True))
    step.admin_record = AdminRecord(
        command.caller, "close_table", table.id, command.reason, "to pay it out"
    )


async def empty_seats(table: HostedTable, command: commands.PayOut, ports: Ports) -> None:
    """Every hand that the ledger still takes counts, and then its figures are paid.

    Buy-ins and cash-outs are not posted. Booked or not, their money ends up with its player.
    """
    for intent in table.intents:
        if intent.kind is IntentKind.HAND:
            await ports.wallet.post(table.id, table.config.currency, intent)
    await ports.wallet.pay_out(table.id, command.caller, command.reason)


def close(step: Step, ports: Ports) -> None:
    """Players leave with the table's own figures, to which their clients hold it."""
    table = step.table
    if table.status is Status.CLOSED and not table.frozen:
        return
    if step.loaded.hand is not None:
        settlement.void_hand(step)
    if step.ended is not None:
        receipts.sign_receipt(step, step.ended, ports.signer)
    for intent in list(table.intents):
        if intent.request is not None and not table.seats[intent.seat].withdrawn:
            step.answers.append((intent.request, paid_out(table)))
        step.record(facts.IntentClosed())
    if table.waitlist:
        step.record(facts.WaitlistSet(()))
    for number in list(table.seats):
        step.record(facts.SeatFreed(number, LeaveCause.TABLE_CLOSED))
    step.record(facts.StatusSet(Status.CLOSED))


def paid_out(table: HostedTable) -> TableClosed:
    """The answer to a purchase that was waiting for the wallet."""
    return TableClosed(f"{table.id} was paid out and closed, and this has cost you nothing")
