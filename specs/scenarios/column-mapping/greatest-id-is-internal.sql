-- deltacheck case 1
-- A user cannot set the greatest column id.
CREATE TABLE t (a INT, b INT) TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.maxColumnId' = '1');
