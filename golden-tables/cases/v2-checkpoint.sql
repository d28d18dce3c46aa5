-- deltacheck case 1
-- A V2 checkpoint with its sidecar, of an append-only table with in-commit timestamps and an application's transaction.
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.checkpointPolicy' = 'v2', 'delta.appendOnly' = 'true');
INSERT WITH TRANSACTION ('loader', 1) INTO t VALUES (1);
ALTER TABLE t SET TBLPROPERTIES ('delta.enableInCommitTimestamps' = 'true');
CHECKPOINT t;
INSERT WITH TRANSACTION ('loader', 2) INTO t VALUES (2);
