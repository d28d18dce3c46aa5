-- deltacheck case 1
-- Rows, partitions and statistics work by the columns' ids.
CREATE TABLE t (k INT, x STRUCT<a INT>, p STRING) PARTITIONED BY (p)
  TBLPROPERTIES ('delta.columnMapping.mode' = 'id');
INSERT INTO t VALUES (1, named_struct('a', 1), 'a'), (2, named_struct('a', 2), 'b');
UPDATE t SET k = 3 WHERE p = 'b';
SELECT * FROM t WHERE x.a = 2;
