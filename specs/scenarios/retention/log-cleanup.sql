-- deltacheck case 1
-- Cleanup leaves every version within the log's retention readable.
CREATE TABLE t (k INT);
INSERT INTO t VALUES (1);
CHECKPOINT t;
INSERT INTO t VALUES (2);
ADVANCE CLOCK 31 DAYS;
[young] INSERT INTO t VALUES (3);
INSERT INTO t VALUES (4);
CHECKPOINT t;
CLEAN LOG t;
SELECT * FROM t VERSION AS OF STEP young;
