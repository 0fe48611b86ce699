-- Who owns which tables. A table belongs to one shard, and a shard to one live replica.
CREATE TABLE replicas (
    id text PRIMARY KEY,
    expires_at timestamptz NOT NULL,
    draining boolean NOT NULL DEFAULT false
);

CREATE TABLE shards (
    shard integer PRIMARY KEY,
    epoch bigint NOT NULL DEFAULT 0,
    replica text REFERENCES replicas ON DELETE SET NULL
);
INSERT INTO shards SELECT generate_series(0, 127);

-- The fence. Every append compares and swaps this row, so it is narrow and has room to change.
CREATE TABLE heads (
    table_id text COLLATE "C" PRIMARY KEY,
    epoch bigint NOT NULL,
    sequence bigint NOT NULL DEFAULT 0,
    unreadable boolean NOT NULL DEFAULT false
) WITH (fillfactor = 30);

-- Sealed columns do not compress, so PostgreSQL is told not to try.
CREATE TABLE journal (
    table_id text COLLATE "C" NOT NULL,
    sequence bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    entry bytea NOT NULL,
    PRIMARY KEY (table_id, sequence)
) WITH (toast_tuple_target = 8160);
ALTER TABLE journal ALTER entry SET STORAGE EXTERNAL;

-- The last state between hands, from which a table is loaded.
CREATE TABLE snapshots (
    table_id text COLLATE "C" PRIMARY KEY,
    sequence bigint NOT NULL,
    hands bigint NOT NULL,
    average_pot bigint NOT NULL,
    state bytea NOT NULL
) WITH (fillfactor = 50, toast_tuple_target = 4000);
ALTER TABLE snapshots ALTER state SET STORAGE EXTERNAL;

CREATE TABLE lobby (
    table_id text COLLATE "C" PRIMARY KEY,
    shard integer NOT NULL,
    tournament_id text NOT NULL,
    game_id text NOT NULL,
    betting_limit integer NOT NULL,
    currency text NOT NULL,
    stake bigint NOT NULL,
    seats integer NOT NULL,
    seats_taken integer NOT NULL,
    closed boolean NOT NULL,
    frozen boolean NOT NULL,
    busy boolean NOT NULL,
    seated text[] NOT NULL,
    admitted text[], -- NULL where everyone is
    info bytea NOT NULL
);
CREATE INDEX ON lobby (tournament_id, table_id) WHERE NOT closed;
CREATE INDEX ON lobby (shard) WHERE busy;

-- The first answer to each command that has no prompt. NULL while the wallet has yet to answer.
CREATE TABLE requests (
    table_id text COLLATE "C" NOT NULL,
    caller text COLLATE "C" NOT NULL,
    request_id text COLLATE "C" NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    digest bytea NOT NULL,
    answer bytea,
    PRIMARY KEY (table_id, caller, request_id)
);
CREATE INDEX ON requests (created_at);

-- Finished hands. They outlive the journal.
CREATE TABLE hands (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    table_id text COLLATE "C" NOT NULL,
    number bigint NOT NULL,
    sequence bigint NOT NULL,
    ended_at timestamptz NOT NULL,
    summary bytea NOT NULL,
    record bytea NOT NULL,
    UNIQUE (table_id, number)
);
ALTER TABLE hands ALTER record SET STORAGE EXTERNAL;
CREATE INDEX ON hands USING brin (ended_at);

CREATE TABLE hand_players (
    player_id text COLLATE "C" NOT NULL,
    hand_id bigint NOT NULL,
    PRIMARY KEY (player_id, hand_id)
);

CREATE TABLE deeds (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    time timestamptz NOT NULL DEFAULT now(),
    table_id text COLLATE "C" NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    target text NOT NULL,
    reason text NOT NULL,
    detail text NOT NULL
);
CREATE INDEX ON deeds (table_id, id);

CREATE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'tables.% is append-only', TG_TABLE_NAME USING ERRCODE = 'restrict_violation';
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON deeds
    EXECUTE FUNCTION refuse_rewrite();

CREATE TABLE outbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT now(),
    subject text NOT NULL,
    message_id text NOT NULL,
    payload bytea NOT NULL
);
