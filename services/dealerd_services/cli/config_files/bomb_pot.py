"""A table's `bomb_pot`, from what an operator wrote."""

from typing import Final

from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.api.v1.tables_pb2 import BombPot
from dealerd_services.cli.config_files.reader import ConfigReader

_KEYS: Final = ("every", "ante", "boards")


def read_bomb_pot(table: ConfigReader, currency: Currency) -> BombPot | None:
    if "bomb_pot" not in table:
        return None
    reader = table.part("bomb_pot", _KEYS)
    for key in ("every", "ante"):
        if key not in reader:
            raise reader.fault(key, "is required")
    boards = reader.count("boards") if "boards" in reader else 1
    if not boards:
        raise reader.fault("boards", "must be 1 or 2")
    ante = reader.amount("ante", currency) or 0
    return BombPot(every=reader.count("every"), ante=ante, boards=boards)
