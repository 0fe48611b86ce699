-- Posting. A refusal is JSON text: its `reason`, and the facts that refusals.py words it from.

-- Why a player may not start this transaction, if so. The caller holds the player's account.
CREATE FUNCTION wallet.restriction(
    _player_id text, _kind wallet.transaction_kind, _currency text, _amount bigint
) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    player wallet.players;
    cap wallet.deposit_limits;
    deposited numeric;
    moment timestamptz := clock_timestamp();
BEGIN
    SELECT * INTO player FROM wallet.players WHERE id = _player_id;
    IF NOT FOUND THEN
        RETURN NULL;
    ELSIF player.excluded_until > clock_timestamp() AND _kind <> 'withdrawal' THEN
        RETURN json_build_object(
            'reason', 'PLAYER_EXCLUDED',
            'until', to_char(player.excluded_until AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')
        );
    ELSIF _kind <> 'deposit' THEN
        RETURN CASE WHEN player.frozen THEN json_build_object('reason', 'PLAYER_FROZEN') END;
    END IF;

    -- The limit in force, and one that is cooling off: that may be tighter in part.
    FOR cap IN
        SELECT DISTINCT ON (starts_at > moment) * FROM wallet.deposit_limits
        WHERE player_id = _player_id AND currency = _currency
        ORDER BY starts_at > moment, starts_at DESC
    LOOP
        SELECT coalesce(sum(e.amount), 0) INTO deposited
        FROM wallet.accounts a
        JOIN wallet.entries e ON e.account_id = a.id
        JOIN wallet.transactions t USING (sequence)
        WHERE a.player_id = _player_id AND a.kind = 'player' AND a.currency = _currency
            AND t.kind = 'deposit'
            AND t.posted_at > clock_timestamp() - cap.days * interval '24 hours'
            AND NOT EXISTS (
                SELECT FROM wallet.transactions r WHERE r.reverses = t.id AND r.refusal IS NULL
            );
        IF deposited + _amount > cap.amount THEN
            RETURN json_build_object(
                'reason', 'DEPOSIT_LIMIT_REACHED', 'currency', _currency, 'limit', cap.amount,
                'days', cap.days, 'remaining', greatest(cap.amount - deposited, 0)
            );
        END IF;
    END LOOP;
    RETURN NULL;
END $$;

-- One integer field of a protobuf message. A message is its fields one after another, so `post`
-- can complete a PostedTransaction with the two that only the database knows.
CREATE FUNCTION wallet.protobuf_field(_number integer, _value bigint) RETURNS bytea
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    field bytea := set_byte('\x00', 0, _number << 3);
BEGIN
    WHILE _value > 127 LOOP
        field := field || set_byte('\x00', 0, (_value & 127 | 128)::integer);
        _value := _value >> 7;
    END LOOP;
    RETURN field || set_byte('\x00', 0, _value::integer);
END $$;

-- Posts a batch of transactions with distinct ids, in order. However long the batch, it is three
-- statements: lock, read, write. Between the last two it is judged in memory.
--
-- The planner is held to index look-ups. Its plans are cached, and one made while the tables were
-- small would otherwise go on scanning them as they grow.
CREATE FUNCTION wallet.post(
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
    time_field bytea;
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
        SELECT array_agg(a.id ORDER BY place) AS ids, array_agg(a.balance ORDER BY place) AS balances
        FROM unnest(
            _account_kinds, _account_players, _account_tables, _account_tournaments,
            _account_sittings, _account_currencies
        ) WITH ORDINALITY AS n (kind, player_id, table_id, tournament_id, sitting_id, currency, place)
        JOIN wallet.accounts a USING (kind, player_id, table_id, tournament_id, sitting_id, currency)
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

    -- Field 2 is a Timestamp, so it has its length before it.
    time_field := wallet.protobuf_field(1, floor(extract(epoch FROM moment))::bigint)
        || wallet.protobuf_field(2, extract(microseconds FROM moment)::bigint % 1000000 * 1000);
    time_field := set_byte('\x1200', 1, length(time_field)) || time_field;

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
    INSERT INTO wallet.outbox (subject, message_id, payload)
    SELECT 'dealerd.v1.ledger.' || kind, 'ledger/' || sequence,
        wallet.protobuf_field(1, sequence) || time_field || body
    FROM unnest(sequences, _kinds, _bodies, refusals) AS n (sequence, kind, body, refusal)
    WHERE sequence IS NOT NULL AND refusal IS NULL
    ORDER BY sequence;
END $$;
