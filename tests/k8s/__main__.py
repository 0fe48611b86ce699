"""Installs the chart in a new namespace of the current cluster, and breaks it during play."""

import argparse
import asyncio
import base64
import contextlib
import json
import secrets
import subprocess
import tempfile
import time
from pathlib import Path

from dealerd.api.v1.hands_pb2 import GetProofRequest, ListDealerKeysRequest
from dealerd.api.v1.wallet_pb2 import GetBalanceRequest
from dealerd.client import Client
from dealerd.client.bots import play_hands
from dealerd.fairness import verify
from dealerd.formats.proofs import proof_from_json
from dealerd.runtime.tokens import mint_token
from dealerd_services import SERVICES
from dealerd_services.bot_host import BotHost, operator_token, table_config
from dealerd_services.local_room.ports import ReservedPorts
from tests.support.certificates import Authority
from tests.support.commands import dealerd
from tests.support.http import fetch
from tests.support.tools import ROOT
from tests.support.waiting import wait_until

GAMES = ("holdem", "horse", "anaconda", "five-card-draw")
STARTED = time.monotonic()


def say(text):
    print(f"{time.monotonic() - STARTED:5.0f} s  {text}", flush=True)


class Cluster:
    def __init__(self, values):
        self.namespace = f"dealerd-test-{secrets.token_hex(3)}"
        self._values = [f"--set={value}" for value in values]

    async def run(self, *command):
        command = [*map(str, command), "--namespace", self.namespace]
        done = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True)
        assert done.returncode == 0, f"{' '.join(command)}\n{done.stdout}{done.stderr}"
        return done.stdout

    async def helm(self, verb, *more):
        chart = ROOT / "deploy/helm/dealerd"
        await self.run(
            "helm", verb, "dealerd", chart, "--wait", "--timeout=8m", *self._values, *more
        )

    async def get(self, *what):
        return json.loads(await self.run("kubectl", "get", *what, "--output=json"))

    async def pods(self, component):
        found = await self.get("pods", f"--selector=app.kubernetes.io/component={component}")
        return {pod["metadata"]["name"] for pod in found["items"]}

    @contextlib.asynccontextmanager
    async def forwarded(self, service, port):
        """A forward ends with its pod, so it is started again and again."""
        with contextlib.closing(ReservedPorts()) as ports:
            address = ports.reserve()
        command = [
            "kubectl",
            "-n",
            self.namespace,
            "port-forward",
            service,
            f"{address.split(':')[1]}:{port}",
        ]

        async def keep():
            while True:
                process = await asyncio.create_subprocess_exec(
                    *command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
                )
                try:
                    await process.wait()
                finally:
                    with contextlib.suppress(ProcessLookupError):
                        process.kill()
                await asyncio.sleep(0.2)

        keeping = asyncio.create_task(keep())
        try:
            yield address
        finally:
            keeping.cancel()
            await asyncio.wait([keeping])


async def play_through_faults(cluster, host, playing):
    tallies = []

    async def note(bots):
        tallies.append(bots[0].tally)

    async def goes_on(after):
        wanted = [tally.hands + 2 for tally in tallies]
        await wait_until(
            lambda: all(t.hands >= n for t, n in zip(tallies, wanted, strict=True)),
            after,
            seconds=180,
        )
        say(f"play goes on {after}: {sum(tally.hands for tally in tallies)} hands")

    tasks = []
    for game in GAMES:
        config = table_config(await host.game(game), None, 4)
        config.timing.pause_seconds, config.timing.action_seconds, config.timing.cut_seconds = (
            0.2,
            120,
            60,
        )
        await host.open_table(game, config)
        bots = await host.bots(game, 4)
        tasks.append(
            playing.create_task(play_hands(bots, game, None, think_seconds=0.1, on_seated=note))
        )
    await wait_until(lambda: len(tallies) == len(GAMES))
    await goes_on("at the start")
    await cluster.run(
        "kubectl", "delete", "pod", min(await cluster.pods("table")), "--force", "--grace-period=0"
    )
    await goes_on("after a table pod was force-deleted")
    await cluster.run("kubectl", "delete", "pod", "dealerd-postgres-0")
    await goes_on("after the PostgreSQL pod was deleted")
    before = {pod for service in SERVICES for pod in await cluster.pods(service)}
    await cluster.helm("upgrade", "--set-string=defaults.podAnnotations.rolled=again")

    async def all_replaced():
        return before.isdisjoint(
            {pod for service in SERVICES for pod in await cluster.pods(service)}
        )

    await wait_until(all_replaced, seconds=120)
    await goes_on("after helm upgrade rolled every service")
    return tallies, tasks


async def check_room(cluster, address, key):
    async with Client(address, operator_token(key), retry_seconds=180) as client:
        host = BotHost(client, key)
        pinned = [
            each.public_key
            for each in (await client.hands.ListDealerKeys(ListDealerKeysRequest())).keys
        ]
        async with asyncio.TaskGroup() as playing:
            tallies, tasks = await play_through_faults(cluster, host, playing)
            token = mint_token(key, "auditor", ["auditor"])
            audit = await dealerd("audit", "--address", address, "--token", token)
            assert audit.returncode == 0, audit.stdout + audit.stderr
            for task in tasks:
                task.cancel()
        assert [problem for tally in tallies for problem in tally.problems] == []
        for game in GAMES:
            [bot] = await host.bots(game, 1)
            found = await bot.hands.GetProof(GetProofRequest(table_id=game, number=1))
            assert verify(proof_from_json(found.proof_json.encode()), pinned).cards
            assert (await bot.wallet.GetBalance(GetBalanceRequest())).balances
        say("the first hands' proofs still verify, every deal did, and the audit passes")


async def check_tls(cluster):
    with tempfile.TemporaryDirectory() as folder:
        authority = Authority()
        pems = (authority.pem, *authority.issue("dealerd"))
        for name, pem in zip(("ca.crt", "tls.crt", "tls.key"), pems, strict=True):
            await asyncio.to_thread(Path(folder, name).write_text, pem)
        await cluster.run("kubectl", "create", "secret", "generic", "tls", f"--from-file={folder}")
    await cluster.helm("upgrade", "--set=tls.secretName=tls,tls.serverName=localhost")
    await cluster.run("helm", "test", "dealerd")
    say("helm test passes with mutual TLS")


async def main(values):
    cluster = Cluster(values)
    await cluster.run("kubectl", "create", "namespace", cluster.namespace)
    try:
        await cluster.run(
            "kubectl",
            "label",
            "namespace",
            cluster.namespace,
            "pod-security.kubernetes.io/enforce=restricted",
        )
        await cluster.helm("install")
        assert len(await cluster.pods("table")) == 2
        say("installed under restricted Pod Security")
        await cluster.run("helm", "test", "dealerd")
        say("helm test passes")
        key = base64.b64decode(
            (await cluster.get("secret", "dealerd-keys"))["data"]["token_signing_key"]
        ).decode()
        async with cluster.forwarded("service/dealerd", 50051) as address:
            await check_room(cluster, address, key)
        async with cluster.forwarded("service/dealerd-web", 8080) as address:

            async def serves_the_page():
                with contextlib.suppress(OSError):
                    return b"dealerd" in (await fetch(f"http://{address}/"))[2]

            await wait_until(serves_the_page)
        await check_tls(cluster)
    except BaseException:
        print(await cluster.run("kubectl", "get", "pods"))
        with contextlib.suppress(AssertionError):
            print(
                await cluster.run(
                    "kubectl",
                    "logs",
                    "--prefix",
                    "--tail=8",
                    "--selector=app.kubernetes.io/name=dealerd",
                )
            )
        raise
    finally:
        await cluster.run("kubectl", "delete", "namespace", cluster.namespace, "--wait=false")


parser = argparse.ArgumentParser(prog="make test-k8s ARGS=", description=__doc__)
parser.add_argument(
    "--set",
    action="append",
    default=[],
    metavar="KEY=VALUE",
    help="a chart value, such as image.tag",
)
asyncio.run(main(parser.parse_args().set))
