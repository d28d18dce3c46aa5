-- deltacheck case 1
-- Files of the caller's own make a table, join it, and replace a partition or all of it.
CREATE TABLE t (k BIGINT, day STRING) PARTITIONED BY (day) TBLPROPERTIES ('delta.checkpointInterval' = '1')
  WITH FORM (probes = 'off', create = 'first-write', name = 'sales é', description = 'What was sold, and when.');
INSERT INTO t VALUES (1, 'a'), (2, 'b') WITH FORM (files = 'own', note = 'nightly load', hooks = 'off');
INSERT INTO t VALUES (3, 'a'), (4, NULL) WITH FORM (files = 'own', note = 'nightly load', hooks = 'off');
INSERT INTO t REPLACE WHERE day = 'a' VALUES (5, 'a')
  WITH FORM (files = 'own', note = 'nightly load', hooks = 'off', arguments = 'positional');
SELECT * FROM t;
INSERT OVERWRITE t VALUES (6, 'c'), (7, 'd') WITH FORM (files = 'own');
SELECT * FROM t WITH FORM (answer = 'estimate');
