"""The database's standby, which takes over with or without the last commits."""

import copy
import math
from collections import defaultdict

from dealerd.runtime.errors import Unavailable
from dealerd_services.table.store.rows import Fenced


class Standby:
    """It keeps what each failover has lost, for the judge."""

    def __init__(self, database, ledger, without):
        self._database, self._ledger, self._without = database, ledger, without
        self._held = None
        self.lost_entries = defaultdict(list)
        self.lost_requests = set()
        self.lost_transactions = []

    def hold_back(self):
        tables = {name: table.copy() for name, table in self._database.tables.items()}
        self._held = tables, copy.copy(self._ledger.balances), dict(self._ledger.answers)

    def take_over(self, now):
        """Without `hold_back` it was synchronous."""
        database, ledger = self._database, self._ledger
        database.incarnation += 1
        if self._held is None:
            return
        (tables, balances, answers), self._held = self._held, None
        for name, kept in tables.items():
            table = database.tables[name]
            self.lost_entries[name] += list(table.entries.items())[len(kept.entries) :]
            self.lost_requests |= {
                (name, *key)
                for key, first in table.requests.items()
                if kept.requests.get(key) != first
            }
        self.lost_transactions += [
            transaction for name, (transaction, _) in ledger.answers.items() if name not in answers
        ]
        database.tables.update(tables)
        ledger.balances, ledger.answers = balances, answers
        if self._without != "generation":
            database.generation = max(database.generation + 1, math.ceil(now))


class Incarnated:
    """The database or the ledger, as a replica that joined in one incarnation reaches it."""

    def __init__(self, target, database, *, fenced, refusal):
        self._target, self._database = target, database
        self._incarnation = database.incarnation
        self._fenced, self._refusal = fenced, refusal

    def __getattr__(self, name):
        def call(*arguments):
            if name in self._fenced and self._incarnation != self._database.incarnation:
                raise self._refusal
            return getattr(self._target, name)(*arguments)

        return call


def journal_for(database, without):
    fenced = () if without == "lease" else ("append",)
    return Incarnated(database, database, fenced=fenced, refusal=Fenced())


def ledger_for(ledger, database, without):
    fenced = () if without == "ledger-fence" else ("post",)
    return Incarnated(ledger, database, fenced=fenced, refusal=Unavailable("another incarnation"))
