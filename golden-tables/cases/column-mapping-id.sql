-- deltacheck case 1
-- Mapping by id, of nested types and of names that Parquet dislikes.
CREATE TABLE t (`a,b` INT, s STRUCT<`x y`: INT, z: ARRAY<STRING>>, m MAP<STRING, STRUCT<n: DOUBLE>>)
  TBLPROPERTIES ('delta.columnMapping.mode' = 'id');
INSERT INTO t VALUES (1, NAMED_STRUCT('x y', 2, 'z', ARRAY('a', NULL)), MAP('k', NAMED_STRUCT('n', 1.5D))), (2, NULL, NULL);
ALTER TABLE t RENAME COLUMN `a,b` TO `a.b`;
DELETE FROM t WHERE `a.b` = 2;
