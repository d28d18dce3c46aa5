-- deltacheck case 1
-- A generated partition column, a default, an invariant and a CHECK constraint.
CREATE TABLE t (k INT INVARIANT (k > 0), d STRING DEFAULT 'none', g INT GENERATED ALWAYS AS (k % 2)) PARTITIONED BY (g);
INSERT INTO t (k) VALUES (1), (2);
ALTER TABLE t ADD CONSTRAINT small CHECK (k < 10);
UPDATE t SET k = 3, d = 'moved' WHERE k = 2;
