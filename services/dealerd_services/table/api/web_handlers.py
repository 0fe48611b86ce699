"""WebReportService: the web service's signs of life."""

from dealerd.api.v1 import web_pb2 as api
from dealerd.api.v1.web_pb2_grpc import WebReportServiceServicer
from dealerd.runtime.checks import check_slug
from dealerd.runtime.serving import Context
from dealerd_services.table.replica.web_outages import WebOutages


class WebHandlers(WebReportServiceServicer):
    def __init__(self, web: WebOutages) -> None:
        self._web = web

    async def ReportWeb(
        self, request: api.ReportWebRequest, context: Context
    ) -> api.ReportWebResponse:
        await self._web.take_report(check_slug(request.replica_id, "replica_id"))
        return api.ReportWebResponse()
