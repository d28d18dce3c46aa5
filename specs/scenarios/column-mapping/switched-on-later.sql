-- deltacheck case 1
-- Files from before column mapping still read after a rename.
CREATE TABLE t (a INT, b INT);
INSERT INTO t VALUES (1, 2);
ALTER TABLE t RENAME COLUMN a TO c;
ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
ALTER TABLE t RENAME COLUMN a TO c;
INSERT INTO t VALUES (3, 4);
