"""`dealerd backup` writes a whole file or none, and replaces nothing."""

import asyncio
import signal
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    PrivateFormat,
    load_pem_private_key,
)

from dealerd.runtime.settings import DatabaseSettings
from dealerd_services.backups.libpq import libpq_target
from dealerd_services.local_room.binaries import postgres_folder
from tests.backups.databases import blocked_backend, connected, on_database, refusal, started_on
from tests.support.certificates import Authority
from tests.support.commands import dealerd
from tests.support.standby import postgres_pair
from tests.support.tools import run


def arguments_of_child(pid):
    [child] = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return Path(f"/proc/{child}/cmdline").read_text()


async def test_a_backup_is_private_has_no_key_and_says_so(released, tmp_path):
    path = tmp_path / "room.dump"
    done = await on_database(f"{released.url}&connect_timeout=20&work_mem=7MB", "backup", path)
    assert "Saved tables, wallet, tournaments" in done.stdout
    assert "It holds no keys" in done.stdout
    assert (list(tmp_path.iterdir()), path.stat().st_mode & 0o777) == ([path], 0o600)
    script = run(postgres_folder() / "pg_restore", "--file=-", path)
    secrets = [keyring.rpartition(":")[2] for keyring in released.facts["keys"].values()]
    assert not any(each in script or each.encode().hex() in script for each in secrets)


@pytest.mark.long
async def test_what_cannot_be_backed_up_is_refused(released, database_url, tmp_path):
    taken, path = tmp_path / "taken", tmp_path / "room.dump"
    taken.write_text("precious")
    wrong_password = released.url.replace("@", "wrong@")
    for url, file, words in [
        (released.url, taken, "replaces no file"),
        (released.url, tmp_path / "nowhere" / "x", "there is no folder"),
        (database_url, path, "nothing was backed up"),
        (wrong_password, path, "password authentication failed"),
        ("mysql://127.0.0.1/x", path, "DEALERD_DATABASE_URL must be a URL"),
    ]:
        sentence = refusal(await on_database(url, "backup", file))
        assert (words in sentence, urlsplit(released.url).password in sentence) == (True, False)
    assert "holds no database" in refusal(await dealerd("backup", path, "--data", tmp_path / "no"))
    assert (list(tmp_path.iterdir()), taken.read_text()) == ([taken], "precious")


@pytest.mark.long
@pytest.mark.parametrize("mishap", ["sigterm", "lost connection", "name taken"])
async def test_a_backup_that_cannot_finish_leaves_no_file(released, tmp_path, mishap):
    path = tmp_path / "room.dump"
    async with connected(released.url) as database:
        await database.execute("BEGIN; LOCK wallet.migrations")
        with started_on(released.url, "backup", path) as backup:
            backend = await blocked_backend(released.url)
            arguments = arguments_of_child(backup.pid)
            assert ("pg_dump" in arguments, path.exists()) == (True, False)
            assert urlsplit(released.url).password not in arguments
            if mishap == "sigterm":
                backup.send_signal(signal.SIGTERM)
            elif mishap == "lost connection":
                await database.execute("SELECT pg_terminate_backend($1)", backend)
            else:
                path.write_text("precious")
                await database.execute("ROLLBACK")
            _, complaint = await asyncio.to_thread(backup.communicate)
    assert (backup.returncode != 0, "Traceback" in complaint) == (True, False)
    left = [each.read_text() for each in tmp_path.iterdir()]
    assert left == (["precious"] if mishap == "name taken" else [])


@pytest.mark.parametrize(
    ("url", "shown", "password"),
    [
        ("ann:p%40s@a:1,b:2/db?sslmode=require", "ann@a:1,b:2/db?sslmode=require", "p@s"),
        ("ann@a:1/db?password=p%26s&sslmode=require", "ann@a:1/db?sslmode=require", "p&s"),
        ("a:1/db?user=ann@corp&password=ps", "a:1/db?user=ann@corp", "ps"),
        ("a:1/db?sslpassword=p&work_mem=7MB&options=-c+a%3Db", "a:1/db?options=-c%20a%3Db", ""),
        ("[::1]:1/db", "[::1]:1/db", ""),
    ],
)
def test_the_password_is_taken_out_of_the_url(url, shown, password):
    settings = DatabaseSettings(database_url=f"postgresql://{url}")
    with libpq_target(settings) as (given, env):
        assert (given, env.get("PGPASSWORD", "")) == (f"postgresql://{shown}", password)


@pytest.mark.long
async def test_a_key_with_a_password_and_the_systems_authorities_are_used(tmp_path, monkeypatch):
    authority = Authority()
    certificate, key = authority.issue("dealerd")
    locked = load_pem_private_key(key.encode(), None).private_bytes(
        Encoding.PEM, PrivateFormat.PKCS8, BestAvailableEncryption(b"hunter 2#")
    )
    for name, text in {"ca": authority.pem, "cert": certificate, "key": locked.decode()}.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o600)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca"))
    tls = (
        f"sslrootcert=system&sslcert={tmp_path}/cert&sslkey={tmp_path}/key&sslpassword=hunter+2%23"
    )
    async with postgres_pair() as pair:
        await pair.primary.require_certificates(authority)
        settings = DatabaseSettings(database_url=pair.primary.url().replace("sslmode=disable", tls))
        with libpq_target(settings) as (url, env):
            assert "hunter" not in url
            for name, value in env.items():
                monkeypatch.setenv(name, value)
            assert "database dump complete" in run(postgres_folder() / "pg_dump", url)
