-- deltacheck case 1
-- A table that is replaced has the new columns and partitions, no rows, and its earlier versions.
CREATE TABLE t (k BIGINT);
[before] INSERT INTO t VALUES (1);
CREATE OR REPLACE TABLE t (v STRING, day STRING) PARTITIONED BY (day);
SELECT * FROM t VERSION AS OF STEP before;
