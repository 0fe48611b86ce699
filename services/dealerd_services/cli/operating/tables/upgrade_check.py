"""Keeping what 0.1.0 lacks from a room that still runs it."""

from dealerd.api.v1.admin_pb2 import CreateTableRequest, GetRoomStatusRequest, UpdateTableRequest
from dealerd.client import Player
from dealerd.runtime.first_release import check_format, new_in_request


async def check_room_knows(staff: Player, request: CreateTableRequest | UpdateTableRequest) -> None:
    """A new replica refuses it too, but an old one would drop an unknown field and say nothing."""
    if new := new_in_request(request):
        status = await staff.admin.GetRoomStatus(GetRoomStatusRequest())
        check_format(new, status.table_format)
