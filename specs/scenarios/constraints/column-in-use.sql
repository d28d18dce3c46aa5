-- deltacheck case 1
-- A column that a constraint reads is neither dropped nor renamed.
CREATE TABLE t (k INT, v INT) TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
ALTER TABLE t ADD CONSTRAINT positive CHECK (v > 0);
ALTER TABLE t DROP COLUMN v;
ALTER TABLE t RENAME COLUMN v TO w;
