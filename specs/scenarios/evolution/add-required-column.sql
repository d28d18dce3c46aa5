-- deltacheck case 1
-- A table with rows cannot gain a NOT NULL column.
CREATE TABLE t (k INT);
INSERT INTO t VALUES (1);
ALTER TABLE t ADD COLUMNS (n INT NOT NULL);
