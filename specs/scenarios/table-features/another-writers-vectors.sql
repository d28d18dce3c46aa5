-- deltacheck case 1
-- Every write keeps out the rows that another writer's deletion vectors hide, and a RESTORE brings them back.
CREATE TABLE t (k INT, v INT) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
[loaded] other: INSERT INTO t VALUES (1, 0), (2, 0), (3, 0), (4, 0), (5, 0);
[thinned] other: DELETE FROM t WHERE k = 1;
RESTORE TABLE t TO VERSION AS OF STEP loaded;
RESTORE TABLE t TO VERSION AS OF STEP thinned;
CHECKPOINT t;
MERGE INTO t USING (VALUES (1, 1), (2, 1)) AS s (k, v) ON t.k = s.k
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
other: DELETE FROM t WHERE k = 3;
UPDATE t SET v = v + 1 WHERE k > 2;
other: DELETE FROM t WHERE k = 4;
INSERT INTO t VALUES (6, 0);
OPTIMIZE t;
VACUUM t FULL RETAIN 0 HOURS UNCHECKED;
