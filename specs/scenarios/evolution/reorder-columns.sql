-- deltacheck case 1
-- A column that moves keeps its values.
CREATE TABLE t (a INT, b INT, c INT);
INSERT INTO t VALUES (1, 2, 3);
ALTER TABLE t ALTER COLUMN c FIRST;
ALTER TABLE t ALTER COLUMN a AFTER b;
INSERT INTO t VALUES (6, 5, 4);
