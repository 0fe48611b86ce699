import gzip
import json
from types import SimpleNamespace

import pytest

from dealerd_services.local_room.binaries import postgres_folder
from dealerd_services.local_room.keyfiles import KeyFiles
from tests.backups.databases import execute
from tests.support.servers import run_apart
from tests.support.tools import ROOT, run


@pytest.fixture(scope="module")
def released(postgres, tmp_path_factory):
    """A room of 0.1.0 in mid-play: its database, its keys, and a dump made as its manual said."""
    folder = tmp_path_factory.mktemp("released")
    facts = json.loads(gzip.decompress((ROOT / "tests/stored/room-0.1.0.json.gz").read_bytes()))
    url = run_apart(postgres.new_database())
    run_apart(execute(url, facts["sql"]))
    dump = folder / "dealerd.dump"
    run(postgres_folder() / "pg_dump", "--format=custom", f"--file={dump}", url)
    keys = KeyFiles(folder / "keys")
    keys.generate()
    for name, keyring in facts["keys"].items():
        keys[name] = keyring
    return SimpleNamespace(url=url, dump=dump, keys=keys, facts=facts)
