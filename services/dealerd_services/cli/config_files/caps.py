"""A table's caps on the rake and on a hand, from amounts in its currency (C4, C5)."""

from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.poker.options import HAND_CAP
from dealerd_services.cli.config_files.reader import ConfigReader

_PLAYER_COUNTS = tuple(map(str, range(2, 11)))


def read_rake_caps(reader: ConfigReader, currency: Currency) -> dict[int, int]:
    """From `rake_caps = {2 = 1, 4 = 2}`."""
    caps = reader.part("rake_caps", None)
    if any(count not in _PLAYER_COUNTS for count in caps.texts()):
        raise reader.fault(
            "rake_caps",
            "takes one number of players, from 2 to 10, for each cap: 4 = 2 is a cap of 2 with at"
            " most 4 players. Larger hands have the rake_cap",
        )
    return {int(count): caps.amount(count, currency) or 0 for count in caps.texts()}


def with_hand_cap(
    options: dict[str, str], reader: ConfigReader, currency: Currency
) -> dict[str, str]:
    """The options with the cap in chips. It may be written as a key or as an option."""
    name = HAND_CAP.name
    if name in reader and name in options:
        raise reader.fault(name, "is given twice, as a key and as an option")
    cap = (reader if name in reader else reader.part("options", None)).amount(name, currency)
    return options if cap is None else options | {name: str(cap)}
