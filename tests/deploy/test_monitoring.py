"""The alerts and the dashboards, against a real Prometheus that scrapes a playing room."""

import asyncio
import json
import re
import subprocess
from urllib.parse import urlencode

import yaml

from dealerd.client.bots import play_hands
from dealerd_services.local_room.ports import ReservedPorts
from tests.support.club import refused
from tests.support.http import fetch
from tests.support.tools import ROOT, need, run
from tests.support.waiting import wait_until

CHART = ROOT / "deploy/helm/dealerd"
RULES = yaml.safe_load((CHART / "alerts.yaml").read_text())["groups"][0]["rules"]
QUERIES = [
    re.sub(r"\$__\w+", "1m", target["expr"])
    for path in (CHART / "dashboards").glob("*.json")
    for panel in json.loads(path.read_text())["panels"]
    for target in panel["targets"]
]


def test_the_alerts_are_valid_fire_when_they_should_and_have_a_runbook():
    run("promtool", "check", "rules", CHART / "alerts.yaml")
    run("promtool", "check", "config", "--syntax-only", ROOT / "deploy/compose/prometheus.yaml")
    run("promtool", "test", "rules", ROOT / "tests/deploy/alerts_test.yaml")
    entries = re.findall(r"^## (\w+)$", (ROOT / "docs/runbook.md").read_text(), re.MULTILINE)
    assert sorted(entries) == sorted(rule["alert"] for rule in RULES)


async def test_every_panel_has_data_and_no_label_names_a_player_or_table(
    room, club, tmp_path, cleanup
):
    targets = {
        child.name: child.metrics.split("/")[2] for child in room.processes() if child.metrics
    }
    jobs = [{"job_name": job, "static_configs": [{"targets": [at]}]} for job, at in targets.items()]
    (tmp_path / "config").write_text(
        yaml.dump({"global": {"scrape_interval": "500ms"}, "scrape_configs": jobs})
    )
    ports = ReservedPorts()
    address = ports.reserve()
    ports.close()
    flags = ["--config.file=config", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
    prometheus = await asyncio.create_subprocess_exec(
        need("prometheus"), *flags, cwd=tmp_path, stderr=subprocess.DEVNULL
    )
    cleanup.push_async_callback(prometheus.wait)
    cleanup.callback(prometheus.kill)
    table_id, players = await club.table(), await club.players(3)
    cleanup.push_async_callback(club.manage, "CloseTable", table_id)
    cleanup.callback(
        asyncio.create_task(play_hands(players, table_id, None, think_seconds=0.02)).cancel
    )
    with refused("INSUFFICIENT_FUNDS"):
        await (await club.player(funds=0)).sit(table_id, 1000)
    waiting = set(QUERIES)

    async def all_have_data():
        for query in list(waiting):
            try:
                status, _, body = await fetch(
                    f"http://{address}/api/v1/query?{urlencode({'query': query})}"
                )
            except OSError:
                return False
            if status == 200 and any(
                each["value"][1] != "NaN" for each in json.loads(body)["data"]["result"]
            ):
                waiting.remove(query)
        return not waiting

    await wait_until(all_have_data, waiting, seconds=90)
    scraped = "".join(
        [(await fetch(f"http://{at}/metrics"))[2].decode() for at in targets.values()]
    )
    assert all(
        name in scraped for rule in RULES for name in re.findall(r"dealerd_\w+", rule["expr"])
    )
    assert not any(secret in scraped for secret in (table_id, players[0].id))
    assert all(line.startswith(("#", "dealerd_")) for line in scraped.splitlines())
    run(
        "promtool",
        "check",
        "metrics",
        input=(await fetch(f"http://{targets['table']}/metrics"))[2].decode(),
    )
