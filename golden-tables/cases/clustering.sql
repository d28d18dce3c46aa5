-- deltacheck case 1
-- Clustering, whose columns are domain metadata, and a change of them.
CREATE TABLE t (k INT, v STRING) CLUSTER BY (k);
INSERT INTO t VALUES (2, 'b');
INSERT INTO t VALUES (1, 'a');
OPTIMIZE t;
ALTER TABLE t CLUSTER BY (v, k);
