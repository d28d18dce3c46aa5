-- deltacheck case 1
-- A file with no rows goes with its partition, and keeps no other file from going.
CREATE TABLE t (k BIGINT, p STRING) PARTITIONED BY (p) TBLPROPERTIES ('deltacheck.files' = 'empty');
other: INSERT INTO t VALUES (1, 'a'), (2, 'b');
other: INSERT INTO t VALUES (3, 'a');
DELETE FROM t WHERE p = 'a';
