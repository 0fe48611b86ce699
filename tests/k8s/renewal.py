"""The Secret `tls`, which the services and NATS share, and a change of its CA."""

import asyncio
import contextlib
import json
import re
import ssl
import tempfile

from cryptography import x509

from dealerd.runtime.addresses import split_address
from dealerd_services import SERVICES
from tests.support.certificates import FILES, Authority
from tests.support.http import fetch
from tests.support.waiting import wait_until

OLD_CA, NEW_CA = Authority(), Authority()
BOTH_CAS = OLD_CA.pem + NEW_CA.pem
_HOSTS = ("dealerd", "dealerd-nats-cluster", "*.dealerd-nats-node")
_EXPIRY = re.compile(rb'expiry_timestamp_seconds\{certificate="(?:public_)?tls"\} (\S+)')


async def issue(cluster, authority, trusted):
    """Store a new certificate, and give its expiry, by which it can be told from the others."""
    cert, key = authority.issue("dealerd", hosts=_HOSTS)
    secret = {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "tls"},
        "stringData": dict(zip(FILES, (cert, key, trusted), strict=True)),
    }
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(secret, file)
        file.flush()
        await cluster.run("kubectl", "apply", "--filename", file.name)
    return x509.load_pem_x509_certificate(cert.encode()).not_valid_after_utc.timestamp()


async def change_ca(cluster):
    """By the manual's three steps. No container may restart."""
    before = await _containers(cluster)
    for authority, trusted in ((OLD_CA, BOTH_CAS), (NEW_CA, BOTH_CAS), (NEW_CA, NEW_CA.pem)):
        expiry = await issue(cluster, authority, trusted)
        # A change to a pod has the kubelet update its files now, and not in a minute.
        await cluster.run(
            "kubectl", "annotate", "pods", "--all", "--overwrite", f"renewed={expiry}"
        )
        for pod in await cluster.pods(*SERVICES):
            await _wait_for(cluster, pod, 9090, _service_expiries, expiry)
        for pod in await cluster.pods("nats"):
            await _wait_for(cluster, pod, 4222, _nats_expiries, expiry)
    assert await _containers(cluster) == before


async def _containers(cluster):
    pods = (await cluster.get("pods"))["items"]
    return {each["containerID"] for pod in pods for each in pod["status"]["containerStatuses"]}


async def _wait_for(cluster, pod, port, expiries, wanted):
    async def is_renewed():
        await asyncio.sleep(0.3)
        with contextlib.suppress(OSError):
            async with asyncio.timeout(10):
                return await expiries(address) == {wanted}

    async with cluster.forwarded(f"pod/{pod}", port) as address:
        await wait_until(is_renewed, f"{pod} to use the new certificate", seconds=180)


async def _service_expiries(address):
    return set(map(float, _EXPIRY.findall((await fetch(f"http://{address}/metrics"))[2])))


async def _nats_expiries(address):
    host, port = split_address(address)
    reader, writer = await asyncio.open_connection(host, port)
    with contextlib.closing(writer):
        await reader.readline()
        await writer.start_tls(ssl.create_default_context(cadata=BOTH_CAS), server_hostname=host)
        return {ssl.cert_time_to_seconds(writer.get_extra_info("peercert")["notAfter"])}
