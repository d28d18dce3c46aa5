-- deltacheck case 1
-- An append-only table takes new rows, and loses none.
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.appendOnly' = 'true');
INSERT INTO t VALUES (1), (2);
DELETE FROM t WHERE k = 1;
UPDATE t SET k = 3;
INSERT OVERWRITE t VALUES (4);
INSERT INTO t VALUES (5);
