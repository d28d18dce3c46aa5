-- deltacheck case 1
-- A new constraint is refused where it is NULL for a row that the table has.
CREATE TABLE t (k INT, v INT);
INSERT INTO t VALUES (1, 1), (2, NULL);
ALTER TABLE t ADD CONSTRAINT positive CHECK (v > 0);
ALTER TABLE t ADD CONSTRAINT unknown CHECK (NULL);
ALTER TABLE t ADD CONSTRAINT lenient CHECK (v > 0 OR v IS NULL);
