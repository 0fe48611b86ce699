-- A tournament is one value. Any replica may change it, by compare-and-swap on `version`.
CREATE TABLE tournaments (
    id text COLLATE "C" PRIMARY KEY,
    version bigint NOT NULL,
    ended boolean NOT NULL,
    due_at double precision NOT NULL, -- Unix time at which it next needs a look; may be Infinity
    state bytea NOT NULL
);
ALTER TABLE tournaments ALTER state SET STORAGE EXTERNAL;
CREATE INDEX ON tournaments (id) WHERE NOT ended;

-- The commands that were carried out, or are waiting for the wallet.
CREATE TABLE receipts (
    tournament_id text COLLATE "C" NOT NULL,
    caller text COLLATE "C" NOT NULL,
    request_id text COLLATE "C" NOT NULL,
    receipt bytea NOT NULL,
    PRIMARY KEY (tournament_id, caller, request_id)
);

CREATE TABLE deeds (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    time timestamptz NOT NULL DEFAULT now(),
    actor text NOT NULL,
    action text NOT NULL,
    target text COLLATE "C" NOT NULL,
    reason text NOT NULL
);
CREATE INDEX ON deeds (target, id);

CREATE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'tournaments.% is append-only', TG_TABLE_NAME
        USING ERRCODE = 'restrict_violation';
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON deeds
    EXECUTE FUNCTION refuse_rewrite();
