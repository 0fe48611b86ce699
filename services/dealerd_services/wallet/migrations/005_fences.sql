-- A refused transaction leaves no account behind, and a table or tournament can be fenced off.

-- `post` may delete an account that it has just made. Changing the trigger instead would need a lock
-- that no posting may hold.
CREATE OR REPLACE FUNCTION wallet.refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' AND current_setting('dealerd.discarding', true) = TG_TABLE_NAME THEN
        RETURN NULL;
    END IF;
    RAISE EXCEPTION 'wallet.% is append-only', TG_TABLE_NAME USING ERRCODE = 'restrict_violation';
END $$;

-- The tables and tournaments for which nothing is posted any more but their pay-out.
CREATE TABLE wallet.fences (
    table_id text COLLATE "C" NOT NULL,
    tournament_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (table_id, tournament_id),
    CHECK ((table_id = '') <> (tournament_id = ''))
);

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON wallet.fences
    EXECUTE FUNCTION wallet.refuse_rewrite();

-- Every posting shares this lock, and a new fence takes it alone. So once a fence is committed, no
-- posting that has missed it is still under way.
CREATE FUNCTION wallet.fence_lock() RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtextextended('dealerd ledger fences', 0)
$$;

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
    _starters text[],  -- the player whose freeze, exclusion and limit apply, if any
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
    first_fingerprints bytea[];
    fenced boolean[];
    entry_sequences bigint[] := array_fill(NULL::bigint, ARRAY[cardinality(_entry_amounts)]);
    entry_balances bigint[] := entry_sequences;
    first_entry integer;
    account integer;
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
        ELSIF verdict IS NULL AND _starters[i] IS NOT NULL THEN
            verdict := wallet.restriction(
                _starters[i], _kinds[i], _currencies[i], abs(_entry_amounts[first_entry])
            );
        ELSIF verdict IS NULL AND _reverses[i] IS NOT NULL THEN
            SELECT json_build_object('reason', 'ALREADY_REVERSED', 'reversed_by', id) INTO verdict
            FROM wallet.transactions WHERE reverses = _reverses[i] AND refusal IS NULL;
        END IF;

        -- All other accounts add up to minus outside, so if outside fits in 64 bits, all do.
        FOR e IN first_entry .. _last_entries[i] LOOP
            CONTINUE WHEN _entry_amounts[e] > 0 OR verdict IS NOT NULL;
            account := _entry_accounts[e];
            IF _account_kinds[account] = 'outside' THEN
                IF balances[account] < -9223372036854775807 - _entry_amounts[e] THEN
                    verdict := json_build_object(
                        'reason', 'AMOUNT_TOO_LARGE', 'currency', _currencies[i],
                        'remaining', 9223372036854775807 + balances[account]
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
