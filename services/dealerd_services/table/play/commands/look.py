"""A viewer's request for a snapshot. It changes nothing."""

from dealerd_services.table.play import commands
from dealerd_services.table.play.answers import Answer
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.play.views.snapshot import encode_snapshot
from dealerd_services.table.refusals import NotInvited


def look(loaded: LoadedTable, command: commands.Look, now: float) -> Answer:
    table = loaded.table
    if not all(map(table.admits, command.entering)):
        raise NotInvited(f"the table {table.id} is by invitation only")
    if not command.snapshot:
        return Answer(loaded.sequence)
    seated = tuple(set(command.viewers).intersection(table.seated()))
    return Answer(
        loaded.sequence,
        snapshot=encode_snapshot(loaded, command.viewers, now),
        delay=0 if seated else table.config.timing.spectator_delay,
        seated=seated,
    )
