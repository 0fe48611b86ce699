"""Asks the wallet for an audit or a report part by part, and adds the parts up.

No call takes longer as the ledger grows, and one that fails is repeated without the earlier ones.
"""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any, Final

from dealerd.api.v1 import wallet_pb2 as pb
from dealerd.client import pages
from dealerd.runtime.figures import as_fields, figures_of

PART_SIZE: Final = 20_000

OnProgress = Callable[[float], object]
"""Hears the share that is done, from 0 to 1."""

# A wallet of 0.1.0 does all the work in one call.
_CALL_SECONDS: Final = 600
_MOST_PROBLEMS: Final = 1000
_Sums = dict[tuple[Any, ...], dict[str, int]]


async def audit_in_parts(
    call: Callable[..., Awaitable[pb.AuditLedgerResponse]],
    on_progress: OnProgress,
    part_size: int = PART_SIZE,
) -> pb.AuditLedgerResponse:
    request = pb.AuditLedgerRequest(part_size=part_size)
    whole = pb.AuditLedgerResponse()
    totals = _Rows("currency")
    async for part in pages(partial(call, timeout=_CALL_SECONDS), request):
        if not part.HasField("progress"):
            return part
        whole.problems.extend(part.problems[: _MOST_PROBLEMS - len(whole.problems)])
        whole.table_ids.extend(part.table_ids)
        whole.tournament_ids.extend(part.tournament_ids)
        whole.transactions += part.transactions
        whole.accounts += part.accounts
        totals.add(part.totals)
        on_progress(part.progress)
    for names, sums in totals.rows():
        whole.totals.add(**names, **as_fields(sums))
    return whole


async def report_in_parts(
    call: Callable[..., Awaitable[pb.GetReportResponse]],
    period: pb.GetReportRequest,
    on_progress: OnProgress,
    part_size: int = PART_SIZE,
) -> pb.GetReportResponse:
    request = pb.GetReportRequest(part_size=part_size, with_exact=True)
    request.MergeFrom(period)
    whole = pb.GetReportResponse()
    sections = {
        "players": _Rows("currency", "player_id"),
        "rake": _Rows("currency", "table_id", "tournament_id"),
        "trial_balance": _Rows("currency", "account"),
        "house": _Rows("currency"),
        "balances": _Rows("player_id", "currency"),
    }
    async for page in pages(partial(call, timeout=_CALL_SECONDS), request):
        whole.end_time.CopyFrom(page.end_time)
        for section, rows in sections.items():
            rows.add(getattr(page, section))
        on_progress(page.progress)
    for section, rows in sections.items():
        for names, sums in rows.rows():
            # Other rows of zeros are of accounts that were used only after the period.
            if section in ("players", "rake") or any(sums.values()):
                getattr(whole, section).add(**names, **as_fields(sums))
    return whole


class _Rows:
    """Adds up the amounts of the messages that agree in these fields."""

    def __init__(self, *names: str) -> None:
        self._names = names
        self._sums: _Sums = {}

    def add(self, messages: Iterable[Any]) -> None:
        for message in messages:
            key = tuple(getattr(message, name) for name in self._names)
            sums = self._sums.setdefault(key, {})
            for name, amount in figures_of(message).items():
                sums[name] = sums.get(name, 0) + amount

    def rows(self) -> list[tuple[dict[str, Any], dict[str, int]]]:
        """Each row's names and sums, in order of the names."""
        return [
            (dict(zip(self._names, key, strict=True)), self._sums[key])
            for key in sorted(self._sums)
        ]
