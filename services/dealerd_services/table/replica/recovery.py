"""Rebuilds a table from its last checkpoint and the journal entries after it."""

from dealerd_services.table.play.apply.facts import apply_fact
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.store.rows import LoadedRows
from dealerd_services.table.store.sealed import Sealer


def rebuild(table_id: str, rows: LoadedRows, sealer: Sealer) -> LoadedTable:
    table = sealer.open_checkpoint(table_id, rows.sequence, rows.checkpoint)
    loaded = LoadedTable(table, rows.sequence)
    for sequence, blob in rows.entries:
        if sequence != loaded.sequence + 1:
            raise LookupError(f"entry {loaded.sequence + 1} is missing from the journal")
        entry = sealer.open_entry(table_id, sequence, blob)
        for fact in entry.facts:
            apply_fact(loaded, fact, entry.time)
        loaded.sequence = sequence
        if loaded.hand is not None:
            loaded.hand.views.append(entry.view)
    if rows.quiet is not None:
        loaded.quiet_facts = sealer.open_quiet(table_id, loaded.sequence, rows.quiet)
        loaded.quiet_steps = rows.quiet_steps
        for fact in loaded.quiet_facts:
            apply_fact(loaded, fact, now=0)
    return loaded
