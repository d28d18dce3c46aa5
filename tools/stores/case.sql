-- What `.ci/stores` has each engine do on each store that it takes.
CREATE TABLE t (k INT, p STRING) PARTITIONED BY (p);
[first] INSERT INTO t VALUES (1, 'a'), (2, 'b');
INSERT INTO t VALUES (3, 'a');
DELETE FROM t WHERE k = 1;
SELECT * FROM t WHERE k = 3;
SELECT * FROM t VERSION AS OF STEP first;
