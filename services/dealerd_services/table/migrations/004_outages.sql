-- When each replica of the web service last said that it is serving.
CREATE TABLE web_replicas (
    id text PRIMARY KEY,
    reported_at timestamptz NOT NULL
);

-- Who has watched which table through the web service. No table means a tournament's.
CREATE TABLE web_watches (
    player_id text COLLATE "C" NOT NULL,
    table_id text COLLATE "C" NOT NULL,
    opened_at timestamptz NOT NULL,
    PRIMARY KEY (player_id, table_id)
);
CREATE INDEX ON web_watches (opened_at);

-- The tables that a replica owns and cannot run just now. A tournament's clock waits for them.
CREATE TABLE stalls (
    replica text PRIMARY KEY,
    table_ids text[] NOT NULL,
    expires_at timestamptz NOT NULL
);
