"""Finding and fetching the servers."""

import hashlib
import io
import os
import subprocess
import tarfile

import asyncpg
import pytest

from dealerd.runtime.errors import CannotStart
from dealerd_services.local_room import binaries
from dealerd_services.local_room.room import LocalRoom
from tests.support.servers import supervised


@pytest.fixture
def nothing_installed(monkeypatch):
    with supervised() as (folder, _, _):
        folder.chmod(0o755)
        monkeypatch.setenv("DEALERD_CACHE", str(folder))
        monkeypatch.setattr(binaries, "_installed_postgres", list)
        monkeypatch.setattr(binaries, "_installed_nats", lambda: None)
        yield


def test_a_release_is_unpacked_only_with_the_pinned_checksum(tmp_path):
    program = b"#!/bin/sh\necho nats\n"
    member = tarfile.TarInfo("nats-server-v2/nats-server")
    member.size = len(program)
    archive = tmp_path / "release.tar.gz"
    with tarfile.open(archive, "w:gz") as files:
        files.addfile(member, io.BytesIO(program))

    with pytest.raises(ValueError, match="checksum"):
        binaries.fetch_nats_release(archive.as_uri(), "0" * 64, tmp_path)
    assert os.listdir(tmp_path) == [archive.name]
    checksum = hashlib.sha256(archive.read_bytes()).hexdigest()
    binaries.fetch_nats_release(archive.as_uri(), checksum, tmp_path)
    assert subprocess.check_output([tmp_path / "nats-server"]) == b"nats\n"


def test_a_failed_fetch_names_the_cure_and_is_tried_again(nothing_installed, monkeypatch, capsys):
    def cut_short(target):
        (target / "nats-server").write_text("half")
        raise OSError("the network is down")

    monkeypatch.setattr(binaries, "_fetch_nats", cut_short)
    with pytest.raises(CannotStart, match=r"network is down.*DEALERD_NATS_URL"):
        binaries.nats_server()
    monkeypatch.setattr(binaries, "_fetch_nats", lambda to: (to / "nats-server").write_text("all"))
    assert binaries.nats_server().read_text() == "all"
    assert binaries.nats_server().read_text() == "all"
    assert capsys.readouterr().err.count("fetching") == 2


@pytest.mark.long
async def test_a_room_runs_on_servers_that_it_fetched(nothing_installed):
    async with LocalRoom(services=["wallet"]) as room:
        for name in ("postgres", "nats"):
            assert room.process(name).command[0].startswith(os.environ["DEALERD_CACHE"])
        connection = await asyncpg.connect(room.database_url)
        assert connection.get_server_version().major == binaries.FETCHED_POSTGRES
        await connection.close()
