-- deltacheck case 1
-- A name that is used again does not bring back the old column's values.
CREATE TABLE t (a INT, b INT, p INT) PARTITIONED BY (p) TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
INSERT INTO t VALUES (1, 2, 3);
ALTER TABLE t DROP COLUMN b;
ALTER TABLE t RENAME COLUMN a TO b;
ALTER TABLE t RENAME COLUMN p TO q;
ALTER TABLE t ADD COLUMNS (a INT);
SELECT * FROM t WHERE b = 1 AND q = 3;
