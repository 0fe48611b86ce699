-- The Unix time at which its tables were last seen able to play. NULL while no clock of it runs.
-- This is beside the state and not in it, so that a replica of 0.1.0 can still read the row.
ALTER TABLE tournaments ADD running_at double precision;
