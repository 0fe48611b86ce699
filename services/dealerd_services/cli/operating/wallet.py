"""`dealerd wallet`: the cashier's desk."""

import contextlib
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from dealerd.api.v1 import wallet_pb2 as pb
from dealerd.api.v1.ledger_pb2 import Currency, PostedTransaction
from dealerd.api.v1.wallet_pb2_grpc import WalletServiceStub
from dealerd.runtime.errors import Unavailable
from dealerd_services.cli.common.amounts import find_currency, format_amount, parse_amount
from dealerd_services.cli.common.connection import RoomConnection, reaches_room
from dealerd_services.cli.common.ids import PlayerId, trimmed
from dealerd_services.cli.common.lists import Last, print_actions
from dealerd_services.cli.common.output import (
    NO_REASON,
    Json,
    Reason,
    RequestId,
    clock_time,
    plain,
    print_json,
    print_table,
    say,
)

if TYPE_CHECKING:
    from dealerd.api.v1.wallet_pb2_grpc import WalletServiceAsyncStub

app = typer.Typer(no_args_is_help=True, help="Move and look at players' money.")

Response = TypeVar("Response")

Amount = Annotated[str, typer.Argument(metavar="AMOUNT", help="Such as 1,000 or 2.50.")]
Code = Annotated[str, typer.Option("--currency", metavar="CODE", help="The currency.")]
TransactionId = Annotated[
    str, typer.Argument(metavar="TRANSACTION", help="Its id, as a statement shows it.")
]

# So that -5 reaches the reader of amounts, which says what is wrong with it.
_TAKES_AMOUNT = {"ignore_unknown_options": True}


@dataclass(frozen=True)
class Desk:
    """The room's wallet, and its currencies."""

    room: RoomConnection
    stub: "WalletServiceAsyncStub"
    currencies: list[Currency]

    def currency(self, code: str) -> Currency:
        return find_currency(code, self.currencies)

    def amount(self, units: int, code: str, *, signed: bool = False) -> str:
        return format_amount(units, self.currency(code), signed=signed)

    async def change(
        self, method: Callable[..., Awaitable[Response]], request: Any, request_id: str | None
    ) -> Response:
        request.request_id = uuid.uuid4().hex if request_id is None else request_id
        try:
            return await self.room.call(method, request)
        except Unavailable as outage:
            raise Unavailable(
                f"{outage}. It may have been done: add --request-id {request.request_id} when you"
                " run it again"
            ) from None

    async def newest(self, method: Any, request: Any, field: str, last: int) -> list[Any]:
        items: list[Any] = []
        while True:
            request.page_size = min(last - len(items), 1000) if last else 1000
            page = await self.room.call(method, request)
            items += getattr(page, field)
            request.page_token = page.next_page_token
            if not page.next_page_token or len(items) == last:
                return items


@contextlib.asynccontextmanager
async def open_desk(room: RoomConnection) -> AsyncIterator[Desk]:
    async with room.channel() as channel:
        stub = WalletServiceStub(channel)
        answer = await room.call(stub.ListCurrencies, pb.ListCurrenciesRequest())
        yield Desk(room, stub, list(answer.currencies))


def _mover(verb: str, summary: str, method: str, kind: type[Any]) -> Callable[..., None]:
    async def move(
        room: RoomConnection,
        player: PlayerId,
        amount: Amount,
        code: Code = "PLAY",
        reason: Reason = NO_REASON,
        request_id: RequestId = None,
        as_json: Json = False,
    ) -> None:
        async with open_desk(room) as desk:
            currency = desk.currency(code)
            units = parse_amount(amount, currency)
            request = kind(player_id=player, currency=currency.code, amount=units, reason=reason)
            answer = await desk.change(getattr(desk.stub, method), request, request_id)
        if as_json:
            print_json(answer)
            return
        moved, left = (format_amount(each, currency) for each in (units, answer.balance))
        say(f"{player} {verb} {moved} {currency.code} and has {left} ({answer.transaction_id}).")

    move.__doc__ = summary
    return reaches_room(move)


app.command("deposit", context_settings=_TAKES_AMOUNT)(
    _mover("deposited", "Credit a player with money from outside.", "Deposit", pb.DepositRequest)
)
app.command("withdraw", context_settings=_TAKES_AMOUNT)(
    _mover("withdrew", "Pay a player's free money out.", "Withdraw", pb.WithdrawRequest)
)


@app.command()
@reaches_room
async def balance(room: RoomConnection, player: PlayerId, as_json: Json = False) -> None:
    """Show a player's money, and any freeze, self-exclusion or deposit limit."""
    async with open_desk(room) as desk:
        answer = await room.call(desk.stub.GetBalance, pb.GetBalanceRequest(player_id=player))
        request = pb.GetPlayerLimitsRequest(player_id=player)
        limits = (await room.call(desk.stub.GetPlayerLimits, request)).limits
    if as_json:
        print_json({**plain(answer), "limits": limits})
        return
    rows = [
        (
            each.currency,
            desk.amount(each.available, each.currency),
            desk.amount(each.in_play, each.currency),
        )
        for each in answer.balances
    ]
    if rows:
        print_table(("Currency", "Available", "In play"), rows, right=("Available", "In play"))
    else:
        say(f"{player} has never held money here.")
    if limits.frozen:
        say("Frozen.")
    if limits.HasField("excluded_until"):
        say(f"Self-excluded until {clock_time(limits.excluded_until)}.")
    for limit in limits.deposit_limits:
        say(f"May deposit {_allowance(desk, limit)}.")
    for pending in limits.pending_deposit_limits:
        say(f"From {clock_time(pending.start_time)}: {_allowance(desk, pending.limit)}.")


def _allowance(desk: Desk, limit: pb.DepositLimit) -> str:
    if not limit.HasField("amount"):
        return f"any amount of {limit.currency}"
    return f"{desk.amount(limit.amount, limit.currency)} {limit.currency} in {limit.days} days"


@app.command()
@reaches_room
async def statement(
    room: RoomConnection, player: PlayerId, code: Code = "", last: Last = 50, as_json: Json = False
) -> None:
    """List what went into and out of a player's free money, newest first."""
    async with open_desk(room) as desk:
        request = pb.GetStatementRequest(
            player_id=player, currency=code and desk.currency(code).code
        )
        lines = await desk.newest(desk.stub.GetStatement, request, "lines", last)
    if as_json:
        print_json({"lines": lines})
        return
    rows = [
        (
            clock_time(line.time),
            plain(line)["kind"],
            desk.amount(line.amount, line.currency, signed=True),
            desk.amount(line.balance, line.currency),
            line.currency,
            line.transaction_id,
        )
        for line in lines
    ]
    heads = ("Time", "Kind", "Amount", "Balance", "Currency", "Transaction")
    print_table(heads, rows, right=("Amount", "Balance"))


@app.command()
@reaches_room
async def show(room: RoomConnection, transaction: TransactionId, as_json: Json = False) -> None:
    """Show one transaction with its entries."""
    async with open_desk(room) as desk:
        request = pb.GetTransactionRequest(transaction_id=transaction)
        answer = await room.call(desk.stub.GetTransaction, request)
    if as_json:
        print_json(answer)
        return
    print_transaction(answer.posted, desk.currencies)
    if answer.reversed_by:
        say(f"Reversed by {answer.reversed_by}.")


@app.command()
@reaches_room
async def reverse(
    room: RoomConnection,
    transaction: TransactionId,
    reason: Reason = NO_REASON,
    request_id: RequestId = None,
    as_json: Json = False,
) -> None:
    """Undo a deposit or a withdrawal. Both stay in the ledger."""
    async with open_desk(room) as desk:
        request = pb.ReverseTransactionRequest(transaction_id=transaction, reason=reason)
        answer = await desk.change(desk.stub.ReverseTransaction, request, request_id)
    if as_json:
        print_json(answer)
    else:
        print_transaction(answer.reversal, desk.currencies)


@app.command()
@reaches_room
async def freeze(
    room: RoomConnection,
    player: PlayerId,
    lift: Annotated[bool, typer.Option("--lift", help="End the freeze.")] = False,
    reason: Reason = NO_REASON,
    request_id: RequestId = None,
    as_json: Json = False,
) -> None:
    """Bar a player's buy-ins, tournament entries and withdrawals."""
    async with open_desk(room) as desk:
        request = pb.FreezePlayerRequest(player_id=player, frozen=not lift, reason=reason)
        answer = await desk.change(desk.stub.FreezePlayer, request, request_id)
        held = await room.call(desk.stub.GetBalance, pb.GetBalanceRequest(player_id=player))
    if as_json:
        print_json(answer)
    else:
        doubt = "" if held.balances else ", but has never held money here: check the id"
        say(f"{player} is {'frozen' if answer.limits.frozen else 'not frozen'}{doubt}.")


@app.command()
@reaches_room
async def currency(
    room: RoomConnection,
    code: Annotated[str, typer.Argument(metavar="[CODE]", help="One to add, such as EUR.")] = "",
    decimals: Annotated[
        int | None, typer.Option(min=0, max=8, help="Its decimal places, for good.")
    ] = None,
    reason: Reason = NO_REASON,
    request_id: RequestId = None,
    as_json: Json = False,
) -> None:
    """List the room's currencies, or add one."""
    if bool(code) != (decimals is not None):
        raise typer.BadParameter("to add a currency, give both CODE and --decimals")
    async with open_desk(room) as desk:
        listed = desk.currencies
        if decimals is not None:
            new = Currency(code=code.strip().upper(), decimal_places=decimals)
            request = pb.CreateCurrencyRequest(currency=new, reason=reason)
            listed = [(await desk.change(desk.stub.CreateCurrency, request, request_id)).currency]
    if as_json:
        print_json({"currencies": listed})
    else:
        rows = [(each.code, each.decimal_places) for each in listed]
        print_table(("Currency", "Decimals"), rows, right=("Decimals",))


@app.command()
@reaches_room
async def actions(
    room: RoomConnection,
    target: Annotated[
        str, typer.Argument(metavar="[PLAYER]", help="Only this player.", callback=trimmed)
    ] = "",
    last: Last = 50,
    as_json: Json = False,
) -> None:
    """List who did what to money, when and why, newest first."""
    async with open_desk(room) as desk:
        request = pb.ListWalletActionsRequest(target=target)
        found = await desk.newest(desk.stub.ListWalletActions, request, "actions", last)
    print_actions(found, as_json)


def print_transaction(posted: PostedTransaction, currencies: Sequence[Currency]) -> None:
    transaction = posted.transaction
    currency = find_currency(transaction.currency, currencies)
    undoing = f", undoing {posted.reverses}" if posted.reverses else ""
    say(f"{transaction.id} at {clock_time(posted.time)}{undoing}")
    rows = [
        (
            plain(entry)["account"],
            entry.player_id,
            format_amount(entry.amount, currency, signed=True),
        )
        for entry in transaction.entries
    ]
    print_table(("Account", "Player", transaction.currency), rows, right=(transaction.currency,))
