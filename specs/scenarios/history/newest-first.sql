-- deltacheck case 1
-- The history lists every commit, newest first.
CREATE TABLE t (k INT);
INSERT INTO t VALUES (1);
CHECKPOINT t;
DELETE FROM t;
DESCRIBE HISTORY t;
