"""The table service's metrics. No label holds a player's or a table's id."""

from prometheus_client import Counter, Gauge, Histogram

from dealerd.api.v1.lobby_pb2 import NewsKind
from dealerd.runtime.metrics import LATENCY_BUCKETS

ACTION_SECONDS = Histogram(
    "dealerd_action_duration_seconds",
    "From an action's arrival at its table until its update is journaled and sent.",
    buckets=LATENCY_BUCKETS,
)
HANDS = Counter("dealerd_hands", "Hands that have ended.", ("game", "outcome"))
CUTS = Counter(
    "dealerd_cuts",
    "Seats dealt in, by whether their cut was used, late or unsealed.",
    ("outcome",),
)
TIMEOUTS = Counter("dealerd_timeouts", "Decisions that the table made when a clock ran out.")
NEW_TERMS = Counter(
    "dealerd_new_terms", "Seats that were asked about new terms, and that agreed.", ("event",)
)
OPENINGS = Counter(
    "dealerd_table_openings",
    "Cash tables created, reopened or closed by an admin, their hours or their template.",
    ("action", "by"),
)

FULL_TEMPLATES = Gauge(
    "dealerd_full_templates", "Templates of this replica that are full, and may open no more twins."
)
TABLES = Gauge("dealerd_tables", "Tables that this replica has loaded.")
PLAYERS = Gauge("dealerd_players", "Seats taken at this replica's tables.")
WATCHES = Gauge(
    "dealerd_watches", "Tables being watched, counted once for each stream and once for all news."
)
SLOW_STREAMS = Counter("dealerd_slow_streams", "Streams that were cut off for falling behind.")
LOBBY_READS = Counter("dealerd_lobby_reads", "Reads of the lobby for all lobby and news streams.")
NEWS = Counter("dealerd_news", "Pieces of news that were sent to players.", ("kind",))
CHAT_LINES = Counter("dealerd_chat_lines", "Lines said by players or announced by staff.", ("by",))
FROZEN = Gauge("dealerd_frozen_tables", "Tables of this replica that a fault has stopped.")
STUCK = Gauge("dealerd_stuck_tables", "Tables that have waited 30 s for another service.")
WEB_DOWN = Gauge(
    "dealerd_web_down", "1 while no replica of the web service reports, if any ever has."
)
SETTLEMENT_LAG = Gauge(
    "dealerd_settlement_lag_seconds",
    "Age of the oldest transaction that is not yet booked.",
)

JOURNAL_BATCH = Histogram(
    "dealerd_journal_batch_size",
    "Appends that shared one commit.",
    buckets=(1, 2, 4, 8, 16, 32, 64, 128, 256, 512),
)
JOURNAL_SECONDS = Histogram(
    "dealerd_journal_commit_duration_seconds", "Time for one commit.", buckets=LATENCY_BUCKETS
)
RETENTION_OVERDUE = Gauge(
    "dealerd_retention_overdue_seconds",
    "For how long a part of the journal has been due to be dropped or opened.",
)
ARCHIVE_FAILURES = Counter(
    "dealerd_archive_read_failures", "Archived hands that could not be read.", ("cause",)
)
ARCHIVE_STALLED = Gauge(
    "dealerd_archive_stalled_seconds",
    "Since a run of `dealerd archive` that has not finished last got anywhere, or 0.",
)
RELOADS = Counter("dealerd_table_reloads", "Times that a table dropped its state.", ("cause",))

SHARDS_HELD = Gauge("dealerd_shards_held", "Shards that this replica holds.")
SHARDS_UNOWNED = Gauge("dealerd_shards_unowned", "Shards that no replica holds.")
ROOM_FORMAT = Gauge(
    "dealerd_table_format", "The newest stored format that every live table replica can read."
)
TAKEOVERS = Counter("dealerd_shard_takeovers", "Shards that this replica has claimed.")
LEASES_LOST = Counter("dealerd_leases_lost", "Times that this replica's lease ran out.")

# A series that first appears at 1 has no rate, so a panel would miss that event and be empty.
for event in ("asked", "agreed"):
    NEW_TERMS.labels(event)
for action in ("create", "reopen", "close"):
    for by in ("admin", "template") if action == "create" else ("admin", "template", "hours"):
        OPENINGS.labels(action, by)
for kind, number in NewsKind.items():
    if number:
        NEWS.labels(kind.removeprefix("NEWS_KIND_").lower())
for by in ("player", "staff"):
    CHAT_LINES.labels(by)
