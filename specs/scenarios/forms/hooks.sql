-- deltacheck case 1
-- After a commit, the checkpoint and the cleanup each follow the call's options, or else the table's.
CREATE TABLE t (k BIGINT) TBLPROPERTIES ('delta.checkpointInterval' = '1') WITH FORM (probes = 'off');
INSERT INTO t VALUES (1) WITH FORM (hooks = 'default');
ADVANCE CLOCK 40 DAYS;
INSERT INTO t VALUES (2) WITH FORM (hooks = 'no-cleanup');
INSERT INTO t VALUES (3) WITH FORM (hooks = 'no-checkpoint');
ALTER TABLE t SET TBLPROPERTIES ('delta.enableExpiredLogCleanup' = 'false');
ADVANCE CLOCK 40 DAYS;
INSERT INTO t VALUES (4) WITH FORM (hooks = 'default');
INSERT INTO t VALUES (5) WITH FORM (hooks = 'cleanup');
INSERT INTO t VALUES (6) WITH FORM (hooks = 'off');
CHECKPOINT t WITH FORM (upkeep = 'complete');
ADVANCE CLOCK 40 DAYS;
INSERT INTO t VALUES (7) WITH FORM (hooks = 'off');
CLEAN LOG t WITH FORM (upkeep = 'complete');
SELECT * FROM t;
