"""Hosts in network namespaces of their own, on one bridge, and the faults between them.

No namespace has a name or a route to the machine's own network, so nothing outside is touched,
and the kernel removes them all when the run's processes have ended, however that happens.
"""

import asyncio
import contextlib
import ctypes
import itertools
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

from dealerd.runtime.addresses import split_address

_CLONE_NEWNET = 0x40000000
_SUBNET = "10.77.0"
_RULES = "table inet chaos {{ chain input {{ type filter hook input priority 0; {}; }}; }}"


def _enter_new_namespace():
    """Moves the calling thread, and gives a path that leads there for as long as the run lasts."""
    if ctypes.CDLL(None, use_errno=True).unshare(_CLONE_NEWNET):
        why = os.strerror(ctypes.get_errno())
        raise SystemExit(f"cannot make a network namespace ({why}): run this profile as root")
    return f"/proc/{os.getpid()}/fd/{os.open('/proc/thread-self/ns/net', os.O_RDONLY)}"


class Host:
    def __init__(self, number, namespace):
        self.ip, self.namespace = f"{_SUBNET}.{number}", namespace
        self.prefix = [shutil.which("nsenter"), f"--net={namespace}"]
        self._ports = itertools.count(7001)

    def reserve(self):
        return f"{self.ip}:{next(self._ports)}"

    def run(self, *command, lines):
        subprocess.run([*self.prefix, *command], input="\n".join(lines), text=True, check=True)

    def configure(self, *lines):
        self.run("ip", "-batch", "-", lines=lines)

    def filter(self, *rules):
        """Put these nftables rules, and no others, on what comes in."""
        tables = [_RULES.format(f'iifname != "lo" {rule}') for rule in rules]
        self.run("nft", "-f", "-", lines=["flush ruleset", *tables, ""])


class Network:
    """Make it before any thread starts: it moves the run itself to `clients`, at the bridge."""

    def __init__(self):
        if missing := [name for name in ("ip", "nft", "nsenter") if not shutil.which(name)]:
            raise SystemExit(f"there is no {missing[0]}: install iproute2, nftables and util-linux")
        self.clients = Host(1, _enter_new_namespace())
        self.clients.configure(
            "link set lo up",
            # A bridge with no address of its own changes it as ports are added.
            "link add name room address 02:00:00:00:00:01 type bridge",
            f"address add {self.clients.ip}/24 dev room",
            "link set room up",
        )
        self.hosts = [self.clients]

    def reserve(self, _port=0):
        """An address on a new host."""
        number = len(self.hosts) + 1
        with ThreadPoolExecutor(1) as passing:
            host = Host(number, passing.submit(_enter_new_namespace).result())
        self.clients.configure(
            f"link add name host{number} type veth peer name eth0 netns {host.namespace}",
            f"link set host{number} master room up",
        )
        host.configure("link set lo up", f"address add {host.ip}/24 dev eth0", "link set eth0 up")
        self.hosts.append(host)
        return host.reserve()

    def host_of(self, address):
        return next(host for host in self.hosts if host.ip == split_address(address)[0])

    def move_in(self, child):
        """Have a process that is not yet started run on the host of its address."""
        prefix = self.host_of(child.address).prefix
        if "user" in child.popen_options:
            # Only root may enter, so the change of user comes after that.
            options = child.popen_options
            prefix = [
                *prefix,
                f"--setuid={options.pop('user')}",
                f"--setgid={options.pop('group')}",
            ]
        child.command[:0] = prefix
        return child

    def partition(self, these, those=None, *, one_way=False):
        """Silence between two groups, or between one and the rest. One way, `these` are deaf."""
        those = those or [host for host in self.hosts if host not in these]
        rules = dict.fromkeys(these, f"{_coming_from(those)} drop")
        if not one_way:
            rules |= dict.fromkeys(those, f"{_coming_from(these)} drop")
        return _filtered(rules)

    def losing_packets(self, hosts, percent):
        return _filtered(dict.fromkeys(hosts, f"numgen random mod 100 < {percent} drop"))

    def resetting_connections(self, hosts):
        """Any connection among them that sends something is broken."""
        rule = f"{_coming_from(hosts)} meta l4proto tcp reject with tcp reset"
        return _filtered(dict.fromkeys(hosts, rule))

    def close(self):
        """The namespaces go with the run's process."""


def _coming_from(hosts):
    return f"ip saddr {{ {', '.join(host.ip for host in hosts)} }}"


@contextlib.asynccontextmanager
async def _filtered(rules):
    try:
        await asyncio.gather(*(asyncio.to_thread(host.filter, rules[host]) for host in rules))
        yield
    finally:
        await asyncio.gather(*(asyncio.to_thread(host.filter) for host in rules))
