-- deltacheck case 1
-- Column mapping allows spaces, commas and brackets in a name.
CREATE TABLE t (`first name` STRING, `f(x)` INT, `a=b/c` INT) PARTITIONED BY (`a=b/c`)
  TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
INSERT INTO t VALUES ('x', 1, 2), ('y', 3, 4);
DELETE FROM t WHERE `f(x)` = 1;
SELECT * FROM t WHERE `a=b/c` = 4;
