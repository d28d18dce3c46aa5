-- deltacheck case 1
-- Row ids given to rows that are there already, and kept through an UPDATE.
CREATE TABLE t (k INT, v STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
ALTER TABLE t SET TBLPROPERTIES ('delta.enableRowTracking' = 'true');
UPDATE t SET v = 'x' WHERE k = 1;
INSERT INTO t VALUES (3, 'c');
