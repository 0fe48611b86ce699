"""Tells the table service that this replica is up, so that its outage costs no player a turn."""

import asyncio
import contextlib
import secrets
from typing import Any, Final

import structlog

from dealerd.api.v1.web_pb2 import ReportWebRequest
from dealerd.api.v1.web_pb2_grpc import WebReportServiceStub
from dealerd.runtime.errors import Refused
from dealerd.runtime.peers import Peer
from dealerd_services.web.settings import WebSettings

log = structlog.get_logger()

_PAUSE_SECONDS: Final = 0.5
_CALL_SECONDS: Final = 1


async def report_periodically(table: Peer, settings: WebSettings) -> None:
    if settings.web_table_secret is None:
        log.warning("without DEALERD_WEB_TABLE_SECRET, our outages count against the players")
        return
    stub: Any = WebReportServiceStub(table.channel)
    request = ReportWebRequest(replica_id=secrets.token_hex(8))
    while True:
        with contextlib.suppress(Refused):
            await table.call(stub.ReportWeb, request, timeout=_CALL_SECONDS)
        await asyncio.sleep(_PAUSE_SECONDS)
