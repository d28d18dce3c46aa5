-- deltacheck case 1
-- A mode decides what a write does where there is a table, and the first write passes on all that defines one.
CREATE TABLE t (k BIGINT, day STRING) PARTITIONED BY (day) TBLPROPERTIES ('delta.checkpointInterval' = '1', 'delta.appendOnly' = 'false')
  WITH FORM (probes = 'off', create = 'first-write', name = 'sales é', description = 'What was sold, and when.');
INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'b')
  WITH FORM (mode = 'ignore', note = 'nightly load', hooks = 'off', rows = 'list', batches = 'several');
INSERT INTO t VALUES (4, 'a') WITH FORM (mode = 'ignore');
INSERT INTO t VALUES (4, 'a') WITH FORM (mode = 'error', address = 'path');
CREATE TABLE t (other BIGINT);
CREATE TABLE t (other BIGINT) WITH FORM (mode = 'ignore');
CONVERT TO DELTA t WITH FORM (mode = 'ignore');
CONVERT TO DELTA t WITH FORM (mode = 'error');
INSERT INTO t (k, day, extra) VALUES (4, 'a', 1);
INSERT OVERWRITE t (k, day, extra) VALUES (4, 'a', 1);
INSERT INTO t VALUES (5, 'c'), (6, 'c'), (7, 'd') WITH FORM (partition_by = 'repeated', address = 'pathlib', batches = 'with-empty');
INSERT INTO t REPLACE WHERE day = 'b' SELECT * FROM t LIMIT 0;
INSERT WITH SCHEMA REPLACEMENT OVERWRITE t (k, v, day) VALUES (8L, 'v', 'e') WITH FORM (repartition = 'first');
INSERT OVERWRITE t SELECT * FROM t LIMIT 0;
