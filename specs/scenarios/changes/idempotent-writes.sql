-- deltacheck case 1
-- A batch that is retried is written once, also across a checkpoint.
CREATE TABLE t (k INT);
INSERT WITH TRANSACTION ('stream', 0) INTO t VALUES (1);
INSERT WITH TRANSACTION ('stream', 1) INTO t VALUES (2);
CHECKPOINT t;
INSERT WITH TRANSACTION ('stream', 1) INTO t VALUES (2);
MERGE WITH TRANSACTION ('stream', 2) INTO t USING (VALUES (2)) AS s (k) ON t.k = s.k
  WHEN MATCHED THEN UPDATE SET k = t.k - 1;
INSERT WITH TRANSACTION ('stream', 2) INTO t VALUES (9);
