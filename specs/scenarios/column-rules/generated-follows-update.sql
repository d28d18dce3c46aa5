-- deltacheck case 1
-- A generated column follows the column that it is made of.
CREATE TABLE t (k INT, g BIGINT GENERATED ALWAYS AS (CAST(k AS BIGINT)));
INSERT INTO t (k) VALUES (1);
UPDATE t SET k = 2;
