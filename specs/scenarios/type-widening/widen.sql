-- deltacheck case 1
-- Old files read in the wider type, and a narrower one is refused.
CREATE TABLE t (a INT, f FLOAT, d DECIMAL(5, 2)) TBLPROPERTIES ('delta.enableTypeWidening' = 'true');
INSERT INTO t VALUES (2147483647, 0.5, 999.99);
ALTER TABLE t ALTER COLUMN a TYPE BIGINT;
ALTER TABLE t ALTER COLUMN f TYPE DOUBLE;
ALTER TABLE t ALTER COLUMN d TYPE DECIMAL(20, 4);
UPDATE t SET a = a + 1;
ALTER TABLE t ALTER COLUMN a TYPE INT;
