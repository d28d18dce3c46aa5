-- deltacheck case 1
-- A new column is NULL in the rows so far.
CREATE TABLE t (k INT);
INSERT INTO t VALUES (1);
ALTER TABLE t ADD COLUMNS (d DECIMAL(20, 2), x STRUCT<a INT>);
INSERT INTO t VALUES (2, 1.50, named_struct('a', 1));
UPDATE t SET d = 2.25 WHERE d IS NULL;
ALTER TABLE t ADD COLUMNS (K INT);
