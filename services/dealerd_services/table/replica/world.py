"""What the actors of one replica share."""

from dataclasses import dataclass
from typing import Protocol

from dealerd_services.table.play.edges import Edges
from dealerd_services.table.play.views import View
from dealerd_services.table.store.records import Journal, Seals


class Tenure(Protocol):
    def epoch_of(self, shard: int) -> int | None:
        """The epoch under which this replica holds the shard, if it does at this moment."""


class Audience(Protocol):
    def publish(self, table_id: str, view: View, entry: bytes) -> None:
        """A step is in the journal, as this sealed entry."""

    def hint(self, table_id: str, sequence: int) -> None:
        """The journal reaches this far."""


@dataclass(frozen=True, slots=True)
class World:
    edges: Edges
    journal: Journal
    seals: Seals
    tenure: Tenure
    audience: Audience
    idle_seconds: float
