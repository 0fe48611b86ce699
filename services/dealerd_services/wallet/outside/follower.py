"""Compares the outside wallet's list with the room's transfers, and finds those that were lost.

A transfer's row is committed before it is sent. So one that is listed and has no row is from a
history that a rewind has lost, and counts towards its player's debt. That holds for lost
corrections too. The list is followed for good, since a lost history's call may arrive late.
"""

import asyncio
import contextlib
import hashlib
import re
import time
from datetime import datetime
from typing import Final

import asyncpg
import structlog

from dealerd.api.v1 import outside_wallet_pb2 as pb
from dealerd.runtime.database import Connection, Pool
from dealerd.runtime.errors import Refused
from dealerd.runtime.generations import Cause, Generations
from dealerd.runtime.incarnation_fence import WrongIncarnation
from dealerd.runtime.outages import is_outage
from dealerd_services.wallet.ledger import Ledger
from dealerd_services.wallet.outside import metrics
from dealerd_services.wallet.outside.client import OutsideWallet

log = structlog.get_logger()

_POLL_SECONDS: Final = 1
_LOG_SECONDS: Final = 60
_CLOCK_SKEW_SECONDS: Final = 5
_LONGEST_FAILOVER_SECONDS: Final = 300
_MOST_AT_ONCE: Final = 32
_ID: Final = re.compile(
    r"(?P<stem>(?P<generation>[0-9]{1,18})-(?P<time>[0-9]{1,18})-[0-9a-f-]{36})-(?P<digest>.{16})"
)

# Nothing in a database tells a drill from a disaster. Only a failover is over in minutes.
_POSITION: Final = f"""
SELECT room_id, list_cursor, confirmed_at, incarnation, generation, clock_timestamp() AS now,
    reconciled = incarnation AS is_reconciled,
    EXISTS (SELECT FROM outside_currencies) AS has_currency,
    EXISTS (
        SELECT FROM generations WHERE number > trusted AND (
            cause = '{Cause.RESTORE}'
            OR number - extract(epoch FROM kept_until) > {_LONGEST_FAILOVER_SECONDS}
        )
    ) AS may_be_copy
FROM outside_wallet, lineage
"""
_KNOWN: Final = """
SELECT id, state <> 'lost' AND created_at > $2 FROM outside_transfers WHERE id = ANY($1)
"""
_FOLLOW: Final = "SELECT follow_transfers($1, $2, $3, $4, $5, $6, $7, $8, $9)"
_CONFIRM: Final = """
UPDATE outside_wallet
SET trusted = generation, confirmed_at = floor(extract(epoch FROM clock_timestamp())),
    list_cursor = CASE WHEN $1 THEN '' ELSE list_cursor END,
    stale_place = CASE WHEN $1 THEN last_place ELSE stale_place END
FROM lineage
"""


class CannotCompare(Exception):
    """To go on would move money on a guess."""


async def confirm_sole_room(connection: Connection, *, from_start: bool) -> None:
    """An admin's word that whatever the room does not know, up to now, is to be undone."""
    await connection.execute(_CONFIRM, from_start)


class Follower:
    def __init__(
        self, pool: Pool, ledger: Ledger, generations: Generations, wallet: OutsideWallet
    ) -> None:
        self._pool = pool
        self._ledger = ledger
        self._generations = generations
        self._wallet = wallet
        self._taken: set[str] = set()
        """The lost debits of the page in hand that have been checked, in case it fails halfway."""

    async def run(self) -> None:
        compared_at, log_at = time.monotonic(), 0.0
        while True:
            try:
                await self.catch_up()
                compared_at = time.monotonic()
            except Exception as error:
                if time.monotonic() >= log_at:
                    log_at = time.monotonic() + _LOG_SECONDS
                    _log_failure(error)
            metrics.UNCOMPARED.set(time.monotonic() - compared_at)
            await asyncio.sleep(_POLL_SECONDS)

    async def catch_up(self) -> None:
        """Returns once all that was listed before this call has been taken in."""
        began_at = None
        while True:
            incarnation = self._generations.incarnation
            [position] = await self._pool.fetch(_POSITION)
            began_at = began_at or position["now"]
            # If the database is replaced meanwhile, the position is read again.
            with contextlib.suppress(WrongIncarnation):
                if not await self._take_page(position, incarnation, began_at):
                    return

    async def _take_page(
        self, position: asyncpg.Record, incarnation: int, began_at: datetime
    ) -> bool:
        """True if there may be more that was listed before `began_at`."""
        cursor = position["list_cursor"]
        page = await self._wallet.list_transfers(position["room_id"], cursor)
        if position["may_be_copy"] and (position["has_currency"] or page.transfers):
            raise CannotCompare(
                "this room was restored, and moves no money there while it may be a copy: if the"
                " original has stopped for good, run `dealerd wallet reconcile`"
            )
        if not page.transfers and page.cursor == cursor and position["is_reconciled"]:
            return False

        listed = [each.transfer for each in page.transfers]
        ids = [each.id for each in listed]
        is_recent = {row[0]: row[1] for row in await self._pool.fetch(_KNOWN, ids, began_at)}
        lost = [each for each in page.transfers if each.transfer.id not in is_recent]
        for each in lost:
            _check_lost(each, position)
        await self._check_taken([each.transfer for each in lost if not each.credit])
        values = [
            *(cursor, page.cursor, position["incarnation"], position["generation"], ids),
            [each.credit for each in page.transfers],
            [each.player_id for each in listed],
            [each.currency for each in listed],
            [each.amount for each in listed],
        ]
        [(is_taken_in,)] = await self._ledger.commit(_FOLLOW, values, incarnation)
        if not is_taken_in:
            return True
        if lost:
            log.warning("transfers of a lost history will be undone", transfers=len(lost))
        # A busy room may never get an empty page.
        has_passed = position["is_reconciled"] and any(is_recent.values())
        return bool(listed) and not has_passed

    async def _check_taken(self, debits: list[pb.Transfer]) -> None:
        """To return a debit that was refused, and is listed all the same, would make money."""

        async def check(debit: pb.Transfer) -> None:
            if await self._wallet.resolve_debit(debit) != pb.DEBIT_OUTCOME_TAKEN:
                raise CannotCompare(
                    f"the outside wallet lists {debit.id}, and answers that it took nothing"
                )
            self._taken.add(debit.id)

        self._taken &= {debit.id for debit in debits}
        unchecked = [debit for debit in debits if debit.id not in self._taken]
        for first in range(0, len(unchecked), _MOST_AT_ONCE):
            checks = map(check, unchecked[first : first + _MOST_AT_ONCE])
            for error in await asyncio.gather(*checks, return_exceptions=True):
                if error is not None:
                    raise error


def _check_lost(listed: pb.ListedTransfer, position: asyncpg.Record) -> None:
    transfer, generation = listed.transfer, position["generation"]
    named = _ID.fullmatch(transfer.id)
    is_ours = transfer.room_id == position["room_id"]
    if not (named and is_ours and named["digest"] == _digest(named["stem"], listed)):
        raise CannotCompare(
            f"the outside wallet lists {transfer.id[:128]!r}, which this room cannot have sent,"
            " or not with that content"
        )
    # A generation's number is the time at which it began, and a lost history had ended by then.
    made_at = int(named["time"])
    is_older = int(named["generation"]) < generation and made_at <= generation + _CLOCK_SKEW_SECONDS
    if not (is_older or made_at <= position["confirmed_at"]):
        raise CannotCompare(
            f"the outside wallet lists {transfer.id}, which the room does not know: either a copy"
            " of the room uses that wallet too, or the database has gone back in time unnoticed"
        )


def _digest(stem: str, listed: pb.ListedTransfer) -> str:
    """As `wallet.new_transfer_id` makes it."""
    transfer = listed.transfer
    content = f"{stem} {listed.credit:d} {transfer.amount} {transfer.currency} {transfer.player_id}"
    return hashlib.sha256(content.encode()).hexdigest()[:16]


def _log_failure(error: Exception) -> None:
    """Nothing that the outside wallet says may end the process, which settles hands too."""
    is_worded = isinstance(error, CannotCompare | Refused)
    log.error(
        "the outside wallet's list cannot be compared",
        why=str(error) if is_worded else type(error).__name__,
        exc_info=not (is_worded or is_outage(error)),
    )
