"""When a table next opens or closes, in words."""

from datetime import UTC
from zoneinfo import ZoneInfo

from dealerd.api.v1.tables_pb2 import TableInfo
from dealerd_services.cli.common.datetimes import format_datetime


def next_change(table: TableInfo) -> str:
    """Such as `opens Fri 2027-01-08 19:00+01:00 Europe/Berlin`. Empty if it does neither."""
    if table.dormant and table.template_id:
        return f"opens when {table.template_id} needs it"
    for verb, time in (("opens", table.opens_at), ("closes", table.closes_at)):
        if time.seconds:
            zone = ZoneInfo(table.config.zone)
            moment = time.ToDatetime(UTC).astimezone(zone)
            return f"{verb} {moment:%a} {format_datetime(moment, zone)}"
    return ""
