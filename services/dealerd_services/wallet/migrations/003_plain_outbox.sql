-- Posting no longer encodes protobuf. It stores a transaction's sequence and time beside the rest
-- of its message, and the relay puts them together. In rows from before, both are NULL and the
-- payload is whole.

ALTER TABLE wallet.outbox RENAME TO ledger_outbox;
ALTER TABLE wallet.ledger_outbox ADD COLUMN sequence bigint, ADD COLUMN posted_at timestamptz;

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
    account_ids bigint[];
    balances bigint[];
    first_fingerprints bytea[];
    entry_sequences bigint[] := array_fill(NULL::bigint, ARRAY[cardinality(_entry_amounts)]);
    entry_balances bigint[] := entry_sequences;
    first_entry integer;
    account integer;
    verdict text;
    moment timestamptz;
BEGIN
    -- Creates or locks every account, in one order for all callers, so that none deadlock.
    INSERT INTO wallet.accounts (kind, player_id, table_id, tournament_id, sitting_id, currency)
    SELECT * FROM unnest(
        _account_kinds, _account_players, _account_tables, _account_tournaments,
        _account_sittings, _account_currencies
    ) AS n (kind, player_id, table_id, tournament_id, sitting_id, currency)
    ORDER BY kind, player_id COLLATE "C", currency COLLATE "C", table_id COLLATE "C",
        tournament_id COLLATE "C", sitting_id COLLATE "C"
    ON CONFLICT (player_id, kind, table_id, tournament_id, sitting_id, currency)
        DO UPDATE SET balance = accounts.balance WHERE false;

    -- A copy of a transaction names the same accounts, so by now it has committed or is waiting.
    SELECT held.ids, held.balances, answered.fingerprints, answered.refusals
    INTO account_ids, balances, first_fingerprints, refusals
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
            array_agg(t.refusal ORDER BY place) AS refusals
        FROM unnest(_ids) WITH ORDINALITY AS n (id, place)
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
        IF verdict IS NULL AND _starters[i] IS NOT NULL THEN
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
END $$;

-- The rest serves only replicas of 0.1.0, which run on during an upgrade. It can be dropped, with
-- `protobuf_field`, once an upgrade can no longer start from 0.1.0.

-- Their relay publishes `outbox.payload` as it stands, so it must find every message whole.
CREATE FUNCTION wallet.sequence_and_time_fields(_sequence bigint, _time timestamptz) RETURNS bytea
LANGUAGE sql STABLE STRICT AS $$
    SELECT wallet.protobuf_field(1, _sequence) || set_byte('\x1200', 1, length(stamp)) || stamp
    FROM (
        SELECT wallet.protobuf_field(1, floor(extract(epoch FROM _time))::bigint)
            || wallet.protobuf_field(2, extract(microseconds FROM _time)::bigint % 1000000 * 1000)
    ) AS fields (stamp)
$$;

CREATE VIEW wallet.outbox AS
SELECT id, created_at, subject, message_id,
    coalesce(wallet.sequence_and_time_fields(sequence, posted_at), '') || payload AS payload
FROM wallet.ledger_outbox;

-- A call of `post` that began before this migration committed still writes a whole message there.
CREATE RULE whole_message AS ON INSERT TO wallet.outbox DO INSTEAD
    INSERT INTO wallet.ledger_outbox (subject, message_id, payload)
    VALUES (NEW.subject, NEW.message_id, NEW.payload);
