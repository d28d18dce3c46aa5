-- deltacheck case 1
-- Clustering columns are recorded and can change, and OPTIMIZE keeps the rows.
CREATE TABLE t (a INT, b STRING) CLUSTER BY (a);
INSERT INTO t VALUES (2, 'x'), (1, 'y');
INSERT INTO t VALUES (3, 'z');
ALTER TABLE t CLUSTER BY (b, a);
OPTIMIZE t;
