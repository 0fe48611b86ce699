-- Format 2: quiet facts, which are stored without using up a sequence number. They wait here,
-- sealed, for the next journal entry. `quiet_steps` counts the writes, and is part of the fence.
-- The fence locks `heads` before `replicas`, and so must this.
ALTER TABLE heads ADD quiet_steps integer NOT NULL DEFAULT 0, ADD quiet bytea;

-- The newest format that each replica can read. One of 0.1.0 does not say.
ALTER TABLE replicas ADD format integer NOT NULL DEFAULT 1;

-- The newest format that replicas may write. It has one row, and never goes down.
CREATE TABLE room_format (format integer NOT NULL);
INSERT INTO room_format VALUES (1);

-- The lock comes first, so that the second statement sees every replica that has joined.
CREATE FUNCTION raise_room_format() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM tables.room_format FOR UPDATE;
    UPDATE tables.room_format
    SET format = greatest(format, (SELECT min(format) FROM tables.replicas));
END $$;

-- A replica that stalled past its lease joins afresh, and by then the format may have gone up.
CREATE FUNCTION refuse_older_replica() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    needed integer;
BEGIN
    SELECT format INTO needed FROM tables.room_format FOR SHARE;
    IF NEW.format < needed THEN
        RAISE EXCEPTION 'the tables are stored in format %, and this dealerd knows only %',
            needed, NEW.format;
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER known_format BEFORE INSERT ON replicas
    FOR EACH ROW EXECUTE FUNCTION refuse_older_replica();
