ALTER TABLE deeds ADD detail text NOT NULL DEFAULT '';

-- The rows that could not be read when their tournaments were paid out. Nothing reads them again.
CREATE TABLE unreadable (
    id text COLLATE "C" NOT NULL,
    set_aside_at timestamptz NOT NULL DEFAULT now(),
    state bytea NOT NULL
);
