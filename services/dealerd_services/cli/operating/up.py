"""`dealerd up`: the local room."""

import asyncio
import contextlib
import shlex
import shutil
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from dealerd_services.local_room.folder import DEFAULT_FOLDER
from dealerd_services.local_room.room import LocalRoom

_CHECK_SECONDS = 0.5

app = typer.Typer()


@app.command()
def up(
    data: Annotated[
        Path,
        typer.Option(envvar="DEALERD_DATA", metavar="DIR", help="Keep data, keys and logs here."),
    ] = DEFAULT_FOLDER,
    demo: Annotated[
        bool, typer.Option("--demo", help="Add play-money tables with bots and a free seat.")
    ] = False,
    fast: Annotated[bool, typer.Option("--fast", help="Take out all pauses.")] = False,
    replicas: Annotated[
        int, typer.Option(min=1, max=8, metavar="N", help="Run N of each service.")
    ] = 1,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The gRPC port; 0 takes a free one.")
    ] = 0,
    web_port: Annotated[
        int, typer.Option(min=0, max=65535, help="The web port; 0 takes a free one.")
    ] = 0,
) -> None:
    """Run PostgreSQL, NATS and every service on loopback, until Ctrl-C.

    Whatever dies is started again. The next run in the same folder has the same balances.
    """
    ports = {"table": port, "web": web_port}
    room = LocalRoom(data, replicas=replicas, fast=fast, guests=demo, ports=ports)
    with contextlib.suppress(asyncio.CancelledError):
        asyncio.run(_run_room(room, demo))


async def _run_room(room: LocalRoom, demo: bool) -> None:
    _cancel_on_signals()
    async with room, asyncio.TaskGroup() as tasks:
        print(_welcome(room, demo), flush=True)
        if demo:
            # Imported only now, so that the client and the rules do not delay the room's start.
            from dealerd_services.cli.operating.demo_tables import host_demo

            tasks.create_task(host_demo(room))
        await _watch_processes(room)


def _cancel_on_signals() -> None:
    task = asyncio.current_task()
    assert task is not None

    def stop() -> None:
        if not task.cancelling():
            task.cancel()
            print("Stopping the room.", file=sys.stderr)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under nohup, a hang-up stays ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(number, stop)


async def _watch_processes(room: LocalRoom) -> None:
    reported = {child: child.deaths for child in room.processes()}
    while True:
        await asyncio.sleep(_CHECK_SECONDS)
        for child in reported:
            child.trim_log()
            if child.deaths > reported[child]:
                reported[child] = child.deaths
                print(f"The {child.name} died and is restarted: see {child.log}", file=sys.stderr)


def _welcome(room: LocalRoom, demo: bool) -> str:
    dealerd = _as_typed()
    data = (
        "" if room.data == DEFAULT_FOLDER.absolute() else f" --data {shlex.quote(str(room.data))}"
    )
    if demo:
        steps = {"play": "take a seat against the bots", "audit": "check the books"}
    else:
        steps = {"table list": "see the tables", "token ann": "mint a player's token"}
    steps["status"] = "see the processes"
    commands = {f"{dealerd} {step}{data}": purpose for step, purpose in steps.items()}
    width = max(map(len, commands))
    return "\n".join(
        [
            "The room is open. Ctrl-C stops it.",
            "",
            f"  gRPC  {', '.join(room.addresses())}",
            f"  Web   {room.web}",
            f"  Data  {room.data}",
            "",
            "Open the web address in a browser, or try in another terminal:",
            "",
            *(f"  {command:<{width}}  # {purpose}" for command, purpose in commands.items()),
            "",
        ]
    )


def _as_typed() -> str:
    """How to run this same dealerd, which after `make run` is not on the PATH."""
    if sys.argv[0].endswith(".py"):
        return f"{shlex.quote(sys.executable)} -m dealerd_services.cli"
    return "dealerd" if shutil.which("dealerd") == sys.argv[0] else shlex.quote(sys.argv[0])
