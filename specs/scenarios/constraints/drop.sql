-- deltacheck case 1
-- A constraint that is dropped no longer binds.
CREATE TABLE t (v INT);
ALTER TABLE t ADD CONSTRAINT positive CHECK (v > 0);
ALTER TABLE t DROP CONSTRAINT positive;
INSERT INTO t VALUES (-1);
