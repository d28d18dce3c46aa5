-- deltacheck case 1
-- Mapping by name, switched on in mid-life; then a rename, a move, and a name that is dropped and used again.
CREATE TABLE t (k INT, v STRING, p INT) PARTITIONED BY (p);
INSERT INTO t VALUES (1, 'a', 1);
ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
ALTER TABLE t RENAME COLUMN p TO `the part`;
ALTER TABLE t DROP COLUMN v;
ALTER TABLE t ADD COLUMNS (v DATE);
ALTER TABLE t ALTER COLUMN v FIRST;
INSERT INTO t VALUES (DATE '2024-02-29', 2, 2);
