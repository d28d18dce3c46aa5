-- deltacheck case 1
-- A table reads from a V2 checkpoint and the commits after it.
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.checkpointPolicy' = 'v2');
INSERT INTO t VALUES (1), (2);
DELETE FROM t WHERE k = 1;
CHECKPOINT t;
INSERT INTO t VALUES (3);
