-- A command that the tournament refused has a receipt too, and only such a receipt has a time.
ALTER TABLE receipts ADD refused_at timestamptz;
CREATE INDEX ON receipts (caller, refused_at) WHERE refused_at IS NOT NULL;

-- A refusal is stored without a new version of its tournament, so the compare-and-swap cannot stop
-- another replica that is carrying out the same request. This does, whatever its release.
CREATE FUNCTION keep_refusal() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'this request has been refused meanwhile'
        USING ERRCODE = 'serialization_failure';
END $$;

CREATE TRIGGER keep_refusal BEFORE UPDATE ON receipts
    FOR EACH ROW WHEN (OLD.refused_at IS NOT NULL) EXECUTE FUNCTION keep_refusal();
