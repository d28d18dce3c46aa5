-- deltacheck case 1
-- Deleted rows stay gone through an update, a compaction and a vacuum.
CREATE TABLE t (k INT, v INT) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (1, 1), (2, 2), (3, 3), (4, 4);
DELETE FROM t WHERE k = 1;
UPDATE t SET v = 0 WHERE k = 2;
CHECKPOINT t;
VACUUM t FULL RETAIN 0 HOURS UNCHECKED;
OPTIMIZE t;
