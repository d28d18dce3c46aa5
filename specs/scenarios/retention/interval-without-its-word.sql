-- deltacheck case 1
-- A retention holds without the word `interval` too, which is how Delta Spark's users often write it.
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.deletedFileRetentionDuration' = '30 days');
INSERT INTO t VALUES (1);
DELETE FROM t;
ADVANCE CLOCK 10 DAYS;
VACUUM t FULL;
