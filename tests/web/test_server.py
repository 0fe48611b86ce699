"""The web service as a process: its certificates, and its limit of connections."""

import asyncio
import json

from dealerd.runtime.addresses import split_address
from tests.support.certificates import Authority, MountedSecret, served_name
from tests.support.http import fetch
from tests.support.waiting import wait_until


async def test_a_full_server_is_alive_and_turns_the_rest_away(room, spawn_service, cleanup):
    web = await spawn_service("web", table_address=room.address, max_connections=10)
    url = f"http://{web.address}"
    idle = [(await asyncio.open_connection(*split_address(web.address)))[1] for _ in range(10)]
    for writer in idle:
        cleanup.callback(writer.close)

    status, headers, body = await fetch(f"{url}/")
    assert (status, headers["connection"], json.loads(body)["code"]) == (
        503,
        "close",
        "unavailable",
    )
    assert (await fetch(f"{url}/healthz"))[0] == 200
    assert b"dealerd_web_turned_away_total 1.0" in (await fetch(web.metrics))[2]

    for writer in idle:
        writer.close()

    async def has_room():
        return (await fetch(f"{url}/"))[0] == 200

    await wait_until(has_room)


async def test_browsers_get_the_public_certificate_and_its_renewal(room, spawn_service, tmp_path):
    inside, outside = Authority(), Authority()
    own = MountedSecret(tmp_path / "own", *inside.issue("inside"), inside.pem)
    public = MountedSecret(tmp_path / "public", *outside.issue("first"), "")
    files = own.files() | public.files("public_tls")
    web = await spawn_service("web", wait=False, table_address=room.address, **files)

    async def shows(name):
        try:
            return await served_name(web.address, outside.pem) == name
        except ConnectionError:
            return False

    await wait_until(lambda: shows("first"))
    public.write(*outside.issue("second"), "")
    await wait_until(lambda: shows("second"))
