-- deltacheck case 1
-- A generated column is filled if it is left out, and checked if it is given.
CREATE TABLE t (k INT, g BIGINT GENERATED ALWAYS AS (CAST(k AS BIGINT)));
INSERT INTO t (k) VALUES (1);
INSERT INTO t VALUES (2, 2);
INSERT INTO t VALUES (3, 4);
