-- The ledger. Names are compared as bytes ("C"), which is quick and the same on every server.

CREATE TYPE wallet.account_kind AS ENUM ('outside', 'player', 'seat', 'rake', 'prize_pool');

CREATE TYPE wallet.transaction_kind AS ENUM (
    'deposit', 'withdrawal', 'reversal', 'buy_in', 'hand', 'cash_out',
    'tournament_entry', 'refund', 'guarantee', 'prize'
);

CREATE TABLE wallet.currencies (
    code text COLLATE "C" PRIMARY KEY,
    decimal_places integer NOT NULL CHECK (decimal_places BETWEEN 0 AND 8)
);

INSERT INTO wallet.currencies VALUES ('PLAY', 0);

-- The parts of a name that an account's kind does not use are empty. No index mentions `balance`
-- and pages keep room, so a settlement rewrites the row in place and touches no index.
CREATE TABLE wallet.accounts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind wallet.account_kind NOT NULL,
    player_id text COLLATE "C" NOT NULL,
    table_id text COLLATE "C" NOT NULL,
    tournament_id text COLLATE "C" NOT NULL,
    sitting_id text COLLATE "C" NOT NULL,
    currency text COLLATE "C" NOT NULL REFERENCES wallet.currencies,
    balance bigint NOT NULL DEFAULT 0,
    funded boolean NOT NULL GENERATED ALWAYS AS (balance <> 0) STORED,
    CONSTRAINT only_outside_is_negative CHECK (balance >= 0 OR kind = 'outside'),
    UNIQUE (player_id, kind, table_id, tournament_id, sitting_id, currency)
) WITH (fillfactor = 70);

-- Every sitting leaves an empty seat account behind. These two indexes pass over them.
CREATE INDEX funded_accounts ON wallet.accounts (kind, table_id, tournament_id) WHERE funded;
CREATE INDEX funded_seats ON wallet.accounts (player_id) WHERE funded AND kind = 'seat';

CREATE SEQUENCE wallet.transaction_sequence;

-- One row for each id that was ever answered. A refused one has its refusal and no entries.
CREATE TABLE wallet.transactions (
    sequence bigint PRIMARY KEY,
    posted_at timestamptz NOT NULL,
    kind wallet.transaction_kind NOT NULL,
    id text COLLATE "C" NOT NULL UNIQUE,
    fingerprint bytea NOT NULL,
    currency text COLLATE "C" NOT NULL,
    table_id text COLLATE "C" NOT NULL,
    tournament_id text COLLATE "C" NOT NULL,
    reverses text COLLATE "C",
    refusal text
);

CREATE INDEX transactions_by_time ON wallet.transactions (posted_at);
CREATE UNIQUE INDEX reversed_once ON wallet.transactions (reverses)
    WHERE reverses IS NOT NULL AND refusal IS NULL;

-- `balance` is the account's after the entry. There are no foreign keys, which would cost two
-- queries a row: only `post` writes here, nothing is ever deleted, and the audit looks for strays.
CREATE TABLE wallet.entries (
    sequence bigint NOT NULL,
    account_id bigint NOT NULL,
    amount bigint NOT NULL CHECK (amount <> 0),
    balance bigint NOT NULL,
    PRIMARY KEY (sequence, account_id)
);

CREATE INDEX entries_by_account ON wallet.entries (account_id, sequence);

-- One row for each posted transaction, until JetStream has it.
CREATE TABLE wallet.outbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    subject text NOT NULL,
    message_id text NOT NULL,
    payload bytea NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);

CREATE TABLE wallet.players (
    id text COLLATE "C" PRIMARY KEY,
    frozen boolean NOT NULL DEFAULT false,
    excluded_until timestamptz
);

-- The row in force is the latest that has started. No amount means no limit.
CREATE TABLE wallet.deposit_limits (
    player_id text COLLATE "C" NOT NULL REFERENCES wallet.players,
    currency text COLLATE "C" NOT NULL REFERENCES wallet.currencies,
    starts_at timestamptz NOT NULL,
    amount bigint CHECK (amount >= 0),
    days integer NOT NULL,
    PRIMARY KEY (player_id, currency, starts_at)
);

-- The first answers to requests that post no transaction.
CREATE TABLE wallet.requests (
    caller text COLLATE "C" NOT NULL,
    request_id text COLLATE "C" NOT NULL,
    content bytea NOT NULL,
    answer bytea,  -- NULL only inside the transaction that makes it
    PRIMARY KEY (caller, request_id)
);

CREATE TABLE wallet.actions (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    done_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    actor text NOT NULL,
    action text NOT NULL,
    target text COLLATE "C" NOT NULL,
    reason text NOT NULL,
    detail text NOT NULL
);

CREATE INDEX actions_by_target ON wallet.actions (target, id);

CREATE FUNCTION wallet.refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'wallet.% is append-only', TG_TABLE_NAME USING ERRCODE = 'restrict_violation';
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON wallet.currencies
    EXECUTE FUNCTION wallet.refuse_rewrite();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON wallet.transactions
    EXECUTE FUNCTION wallet.refuse_rewrite();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON wallet.entries
    EXECUTE FUNCTION wallet.refuse_rewrite();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON wallet.actions
    EXECUTE FUNCTION wallet.refuse_rewrite();
CREATE TRIGGER append_only
    BEFORE UPDATE OF id, kind, player_id, table_id, tournament_id, sitting_id, currency
        OR DELETE OR TRUNCATE ON wallet.accounts
    EXECUTE FUNCTION wallet.refuse_rewrite();

CREATE FUNCTION wallet.refuse_imbalance() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM added GROUP BY sequence HAVING sum(amount) <> 0) THEN
        RAISE EXCEPTION 'the entries of a transaction must add up to 0'
            USING ERRCODE = 'check_violation';
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER balanced AFTER INSERT ON wallet.entries REFERENCING NEW TABLE AS added
    EXECUTE FUNCTION wallet.refuse_imbalance();
