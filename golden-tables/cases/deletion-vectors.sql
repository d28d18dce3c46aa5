-- deltacheck case 1
-- DELETE, UPDATE and MERGE by deletion vectors, twice on one file, with the change feed on; then a compaction.
CREATE TABLE t (k INT, v STRING)
  TBLPROPERTIES ('delta.enableDeletionVectors' = 'true', 'delta.enableChangeDataFeed' = 'true');
INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd'), (5, NULL);
DELETE FROM t WHERE k = 1;
UPDATE t SET v = 'x' WHERE k = 2;
MERGE INTO t USING (VALUES (3, 'y'), (6, 'f')) AS s (k, v) ON t.k = s.k
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
CHECKPOINT t;
OPTIMIZE t;
