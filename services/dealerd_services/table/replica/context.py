"""What the actors of one replica share."""

from dataclasses import dataclass
from typing import Protocol

from dealerd.runtime.limits import RefusedPurchases
from dealerd_services.table.play.ports import Ports
from dealerd_services.table.store.rows import Journal
from dealerd_services.table.store.sealed import Sealer
from dealerd_services.table.view import View


class ShardLeases(Protocol):
    format: int
    """The room's: the newest that every live replica can read."""
    generation: int

    def epoch_of(self, shard: int) -> int | None:
        """The epoch under which this replica holds the shard, if it does at this moment."""


class Publisher(Protocol):
    def publish(self, table_id: str, view: View, entry: bytes) -> None:
        """A step is in the journal, as this sealed entry."""

    def hint(self, table_id: str, sequence: int) -> None:
        """The journal reaches this far."""


@dataclass(frozen=True, slots=True)
class ActorContext:
    ports: Ports
    journal: Journal
    sealer: Sealer
    leases: ShardLeases
    publisher: Publisher
    refused_purchases: RefusedPurchases
    idle_seconds: float
