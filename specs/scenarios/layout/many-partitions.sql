-- deltacheck case 1
-- Sorted and unsorted rows each go to their partition's files, which keep to a size.
CREATE TABLE t (k BIGINT, v STRING, p BIGINT) PARTITIONED BY (p) TBLPROPERTIES ('delta.targetFileSize' = '20000');
INSERT INTO t SELECT id, CAST(id AS STRING), id % 40 FROM range(4000);
INSERT INTO t SELECT id, CAST(id AS STRING), CAST(CASE WHEN id < 60000 THEN 0 ELSE 1 END AS BIGINT) FROM range(61000);
OPTIMIZE t;
