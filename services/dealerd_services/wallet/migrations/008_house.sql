-- The house's money. Rakeback, adjustments and the house's withdrawals go to its own account,
-- which as a rule is below 0. To every caller that is the `rake` account of no table or tournament,
-- so all accounts of that kind together are what the house holds.
--
-- It is stored as `outside` with the sitting 'house'. Only that kind may be negative, and to change
-- the constraint would need a lock that no posting may hold. A new kind would also stop a replica
-- of 0.1.0, whose periodic check reads them all. So read an account's kind through this function.
CREATE FUNCTION wallet.kind_of(_kind wallet.account_kind, _sitting_id text)
RETURNS wallet.account_kind LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN _kind = 'outside' AND _sitting_id = 'house' THEN 'rake' ELSE _kind END
$$;

-- Migrations share one database transaction, in which these can be named only as text.
ALTER TYPE wallet.transaction_kind ADD VALUE 'rakeback';
ALTER TYPE wallet.transaction_kind ADD VALUE 'adjustment';
ALTER TYPE wallet.transaction_kind ADD VALUE 'house_withdrawal';

-- Rule K4: who paid a hand's rake, as {"player id": amount}. It is written by the statement that
-- posts the hand. A raked hand with no row is unattributed.
CREATE TABLE wallet.rake_shares (sequence bigint PRIMARY KEY, shares json NOT NULL);

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON wallet.rake_shares
    EXECUTE FUNCTION wallet.refuse_rewrite();

CREATE VIEW wallet.attributed_rake AS
SELECT sequence, share.key COLLATE "C" AS player_id, share.value::bigint AS amount
FROM wallet.rake_shares, json_each_text(shares) share;

-- What the house had put into prize pools, less what it got back, up to an entry of outside.
CREATE TABLE wallet.guarantee_sums (
    currency text COLLATE "C" PRIMARY KEY,
    sequence bigint NOT NULL,
    amount numeric NOT NULL
);

-- Whatever may spend no more than the house's earnings raises this number: see earnings.py.
CREATE TABLE wallet.earnings_turns (currency text COLLATE "C" PRIMARY KEY, number bigint NOT NULL);

-- A period whose rake is being counted, has been previewed, or has had its rakeback granted.
CREATE TABLE wallet.rakeback_periods (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    currency text COLLATE "C" NOT NULL REFERENCES wallet.currencies,
    starts_at timestamptz NOT NULL,
    ends_at timestamptz NOT NULL CHECK (ends_at > starts_at),
    counted_until timestamptz NOT NULL,
    rake numeric NOT NULL DEFAULT 0,  -- attributed or not
    basis_points integer,  -- NULL until it is granted
    owed bigint NOT NULL DEFAULT 0,  -- granted, and not posted yet
    UNIQUE (currency, starts_at, ends_at)
);

CREATE TABLE wallet.rakeback_counts (
    period_id bigint NOT NULL REFERENCES wallet.rakeback_periods ON DELETE CASCADE,
    player_id text COLLATE "C" NOT NULL,
    rake numeric NOT NULL,
    PRIMARY KEY (period_id, player_id)
);

-- What a player gains from play or from the house is owed to the outside wallet, whichever version
-- posted it. Anything else touches their account only in the statement that closes a transfer.
CREATE OR REPLACE FUNCTION wallet.pass_outside() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM wallet.outside_currencies WHERE code = NEW.currency) THEN
        RETURN NULL;
    ELSIF NEW.kind IN ('cash_out', 'prize', 'refund', 'rakeback', 'adjustment') THEN
        INSERT INTO wallet.outside_transfers (
            state, credit, player_id, currency, amount, booked, cause, table_id, tournament_id
        )
        SELECT 'owed', true, a.player_id, NEW.currency, e.amount, e.amount, NEW.kind,
            NEW.table_id, NEW.tournament_id
        FROM wallet.entries e JOIN wallet.accounts a ON a.id = e.account_id
        WHERE e.sequence = NEW.sequence AND a.kind = 'player';
    ELSIF coalesce(current_setting('dealerd.transfer', true), '') = '' AND EXISTS (
        SELECT FROM wallet.entries e JOIN wallet.accounts a ON a.id = e.account_id
        WHERE e.sequence = NEW.sequence AND a.kind = 'player'
    ) THEN
        RAISE EXCEPTION '% is held outside, and moves only with a transfer', NEW.currency
            USING ERRCODE = 'restrict_violation';
    END IF;
    RETURN NULL;
END $$;

-- Posts a batch of transactions with distinct ids, in order. However long the batch, it is three
-- statements: lock, read, write. Between the last two it is judged in memory.
--
-- The planner is held to index look-ups. Its plans are cached, and one made while the tables were
-- small would otherwise go on scanning them as they grow.
CREATE OR REPLACE FUNCTION wallet.post(
    -- One element for each transaction.
    _ids text[],
    _fingerprints bytea[],
    _kinds wallet.transaction_kind[],
    _currencies text[],
    _table_ids text[],
    _tournament_ids text[],
    _reverses text[],
    _starters text[],  -- the player whose freeze, bar and limits apply, if any
    _bodies bytea[],  -- a PostedTransaction without its sequence and time
    _last_entries integer[],  -- where its entries end
    _faults text[],  -- a refusal that the service has already found
    -- One element for each entry.
    _entry_accounts integer[],
    _entry_amounts bigint[],
    -- One element for each account.
    _account_kinds wallet.account_kind[],
    _account_players text[],
    _account_tables text[],
    _account_tournaments text[],
    _account_sittings text[],
    _account_currencies text[],
    -- One element for each transaction; NULL where it is posted.
    OUT refusals text[],
    -- One element for each transaction; NULL where an earlier call answered it.
    OUT sequences bigint[]
) LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET enable_hashjoin = off
SET enable_mergejoin = off
SET jit = off
AS $$
DECLARE
    new_ids bigint[];
    account_ids bigint[];
    balances bigint[];
    written_balances bigint[];
    first_fingerprints bytea[];
    fenced boolean[];
    entry_sequences bigint[] := array_fill(NULL::bigint, ARRAY[cardinality(_entry_amounts)]);
    entry_balances bigint[] := entry_sequences;
    first_entry integer;
    account integer;
    price bigint;
    unwritten bigint;
    spare numeric;
    verdict text;
    moment timestamptz;
BEGIN
    PERFORM pg_advisory_xact_lock_shared(wallet.fence_lock());

    -- Creates or locks every account, in one order for all callers, so that none deadlock.
    WITH new_accounts AS (
        INSERT INTO wallet.accounts (kind, player_id, table_id, tournament_id, sitting_id, currency)
        SELECT * FROM unnest(
            _account_kinds, _account_players, _account_tables, _account_tournaments,
            _account_sittings, _account_currencies
        ) AS n (kind, player_id, table_id, tournament_id, sitting_id, currency)
        ORDER BY kind, player_id COLLATE "C", currency COLLATE "C", table_id COLLATE "C",
            tournament_id COLLATE "C", sitting_id COLLATE "C"
        ON CONFLICT (player_id, kind, table_id, tournament_id, sitting_id, currency)
            DO UPDATE SET balance = accounts.balance WHERE false
        RETURNING id
    )
    SELECT array_agg(id) INTO new_ids FROM new_accounts;

    -- A copy of a transaction names the same accounts, so by now it has committed or is waiting.
    SELECT held.ids, held.balances, answered.fingerprints, answered.refusals, answered.fenced
    INTO account_ids, balances, first_fingerprints, refusals, fenced
    FROM (
        SELECT array_agg(a.id ORDER BY place) AS ids,
            array_agg(a.balance ORDER BY place) AS balances
        FROM unnest(
            _account_kinds, _account_players, _account_tables, _account_tournaments,
            _account_sittings, _account_currencies
        ) WITH ORDINALITY
            AS n (kind, player_id, table_id, tournament_id, sitting_id, currency, place)
        JOIN wallet.accounts a
            USING (kind, player_id, table_id, tournament_id, sitting_id, currency)
    ) held, (
        SELECT array_agg(t.fingerprint ORDER BY place) AS fingerprints,
            array_agg(t.refusal ORDER BY place) AS refusals,
            array_agg(f.table_id IS NOT NULL ORDER BY place) AS fenced
        FROM unnest(_ids, _table_ids, _tournament_ids) WITH ORDINALITY
            AS n (id, table_id, tournament_id, place)
        LEFT JOIN wallet.fences f USING (table_id, tournament_id)
        LEFT JOIN wallet.transactions t USING (id)
    ) answered;

    -- Times and sequence numbers are taken under the locks, so both rise for each account.
    moment := clock_timestamp();
    written_balances := balances;
    sequences := array_fill(NULL::bigint, ARRAY[cardinality(_ids)]);
    FOR i IN 1 .. cardinality(_ids) LOOP
        IF first_fingerprints[i] <> _fingerprints[i] THEN
            refusals[i] := '{"reason": "TRANSACTION_ID_REUSED"}';
        END IF;
        CONTINUE WHEN first_fingerprints[i] IS NOT NULL;

        first_entry := coalesce(_last_entries[i - 1], 0) + 1;
        verdict := _faults[i];
        IF fenced[i] AND NOT starts_with(_ids[i], 'pay-out/') THEN
            verdict := '{"reason": "PAID_OUT"}';
        ELSIF verdict IS NULL AND _kinds[i] IN ('buy_in', 'tournament_entry') THEN
            -- A free entry has no entries.
            price := 0;
            FOR e IN first_entry .. _last_entries[i] LOOP
                account := _entry_accounts[e];
                CONTINUE WHEN _account_kinds[account] <> 'player';
                price := -_entry_amounts[e];
                unwritten := balances[account] - written_balances[account];
            END LOOP;
            verdict := wallet.purchase_restriction(_starters[i], _currencies[i], price, unwritten);
        ELSIF verdict IS NULL AND _starters[i] IS NOT NULL THEN
            verdict := wallet.restriction(
                _starters[i], _kinds[i], _currencies[i], abs(_entry_amounts[first_entry])
            );
        ELSIF verdict IS NULL AND _reverses[i] IS NOT NULL THEN
            SELECT json_build_object('reason', 'ALREADY_REVERSED', 'reversed_by', id) INTO verdict
            FROM wallet.transactions WHERE reverses = _reverses[i] AND refusal IS NULL;
        END IF;

        -- Only outside and the house's own account go below 0. All others add up to minus those
        -- two, so if their debts together fit in 64 bits, everything does. Whoever takes from
        -- either holds outside, and no batch takes from both.
        FOR e IN first_entry .. _last_entries[i] LOOP
            CONTINUE WHEN _entry_amounts[e] > 0 OR verdict IS NOT NULL;
            account := _entry_accounts[e];
            IF _account_kinds[account] = 'outside' THEN
                SELECT 9223372036854775807::numeric + balances[account] + least(min(balance), 0)
                INTO spare FROM wallet.accounts
                WHERE player_id = '' AND kind = 'outside' AND table_id = '' AND tournament_id = ''
                    AND sitting_id <> _account_sittings[account] AND currency = _currencies[i];
                IF spare < -_entry_amounts[e] THEN
                    verdict := json_build_object(
                        'reason', 'AMOUNT_TOO_LARGE', 'currency', _currencies[i], 'remaining', spare
                    );
                END IF;
            ELSIF balances[account] < -_entry_amounts[e] THEN
                verdict := json_build_object(
                    'reason', 'INSUFFICIENT_FUNDS', 'currency', _currencies[i],
                    'account', _account_kinds[account], 'balance', balances[account],
                    'needed', -_entry_amounts[e]
                );
            END IF;
        END LOOP;

        sequences[i] := nextval('wallet.transaction_sequence');
        IF verdict IS NOT NULL THEN
            refusals[i] := verdict;
            CONTINUE;
        END IF;

        FOR e IN first_entry .. _last_entries[i] LOOP
            account := _entry_accounts[e];
            balances[account] := balances[account] + _entry_amounts[e];
            entry_balances[e] := balances[account];
            entry_sequences[e] := sequences[i];
        END LOOP;
    END LOOP;

    WITH new_transactions AS (
        INSERT INTO wallet.transactions (
            posted_at, sequence, kind, id, fingerprint, currency, table_id, tournament_id,
            reverses, refusal
        )
        SELECT moment, * FROM unnest(
            sequences, _kinds, _ids, _fingerprints, _currencies, _table_ids, _tournament_ids,
            _reverses, refusals
        ) AS n (sequence)
        WHERE sequence IS NOT NULL
    ), new_entries AS (
        INSERT INTO wallet.entries (sequence, account_id, amount, balance)
        SELECT sequence, account_ids[place], amount, balance
        FROM unnest(entry_sequences, _entry_accounts, _entry_amounts, entry_balances)
            AS n (sequence, place, amount, balance)
        WHERE sequence IS NOT NULL
    ), new_balances AS (
        UPDATE wallet.accounts a SET balance = n.balance
        FROM unnest(account_ids, balances) AS n (id, balance)
        WHERE a.id = n.id AND a.balance <> n.balance
    )
    INSERT INTO wallet.ledger_outbox (subject, message_id, payload, sequence, posted_at)
    SELECT 'dealerd.v1.ledger.' || kind, 'ledger/' || sequence, body, sequence, moment
    FROM unnest(sequences, _kinds, _bodies, refusals) AS n (sequence, kind, body, refusal)
    WHERE sequence IS NOT NULL AND refusal IS NULL
    ORDER BY sequence;

    -- Creating an account is how it is locked. One that only refusals named goes again, unseen.
    IF new_ids IS NOT NULL AND cardinality(array_remove(refusals, NULL)) > 0 THEN
        PERFORM set_config('dealerd.discarding', 'accounts', true);
        DELETE FROM wallet.accounts a
        WHERE id = ANY(new_ids) AND NOT EXISTS (SELECT FROM wallet.entries WHERE account_id = a.id);
        PERFORM set_config('dealerd.discarding', '', true);
    END IF;
END $$;
