-- deltacheck case 1
-- A writer that has not seen a constraint cannot break it.
CREATE TABLE t (k INT);
OPEN a;
ALTER TABLE t ADD CONSTRAINT positive CHECK (k > 0);
a: INSERT INTO t VALUES (-1);
