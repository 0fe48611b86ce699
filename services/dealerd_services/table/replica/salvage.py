"""As much of a broken table as it takes to close it for a pay-out."""

from dealerd.api.v1.tables_pb2 import TableInfo
from dealerd_services.table.play.config_messages import cash_config_from, tournament_config_from
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.play.state import HostedTable, Status
from dealerd_services.table.store.rows import Outline


def from_outline(outline: Outline) -> LoadedTable:
    """For a table whose sealed rows cannot be read. It has no seats and no intents."""
    info = TableInfo.FromString(outline.info)
    config_from = tournament_config_from if info.tournament_id else cash_config_from
    table = HostedTable(
        info.id,
        config_from(info.id, info.config),
        info.tournament_id,
        info.currency_decimals,
        Status.CLOSING,
        frozen=True,
        invited=set(outline.admitted or ()),
        hands_ended=outline.hands,
        generation=info.generation,
    )
    return LoadedTable(table, outline.sequence, quiet_steps=outline.quiet_steps)


def without_hand(loaded: LoadedTable) -> LoadedTable:
    """For a table whose hand cannot even be voided. Its seats are as before that hand."""
    loaded.table.status, loaded.table.frozen = Status.CLOSING, True
    return LoadedTable(loaded.table, loaded.sequence, quiet_steps=loaded.quiet_steps)
