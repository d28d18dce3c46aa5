-- deltacheck case 1
-- Two writers from one snapshot both commit in some order, or one meets a conflict.
CREATE TABLE t (k INT, v INT);
INSERT INTO t VALUES (1, 0);
OPEN a;
OPEN b;
a: UPDATE t SET v = v + 1;
b: UPDATE t SET v = v + 1;
a: INSERT INTO t VALUES (2, 0);
b: INSERT INTO t VALUES (3, 0);
