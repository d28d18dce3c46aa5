-- deltacheck case 1
-- An upsert of unique keys crosses the boundaries of batches.
CREATE TABLE t (k BIGINT, v BIGINT, p INT) PARTITIONED BY (p);
INSERT INTO t SELECT id, id % 7, 0 FROM range(20000);
MERGE INTO t USING (SELECT id + 5000, id, 0 FROM range(20000)) AS s (k, v, p) ON t.k = s.k
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
DELETE FROM t WHERE k % 8192 = 0;
