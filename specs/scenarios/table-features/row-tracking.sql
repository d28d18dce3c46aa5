-- deltacheck case 1
-- Row ids are given out in order, and never twice.
CREATE TABLE t (k INT, v INT) TBLPROPERTIES ('delta.enableRowTracking' = 'true');
INSERT INTO t VALUES (1, 1), (2, 2);
INSERT INTO t VALUES (3, 3);
UPDATE t SET v = 0 WHERE k = 1;
OPTIMIZE t;
