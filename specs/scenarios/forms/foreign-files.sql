-- deltacheck case 1
-- OPTIMIZE takes files in which a NOT NULL field is optional, as Spark writes them.
CREATE TABLE t (k BIGINT, s STRUCT<n BIGINT NOT NULL>, p STRING) PARTITIONED BY (p)
  WITH FORM (probes = 'off');
other: INSERT INTO t VALUES (1, named_struct('n', 1), 'a'), (2, named_struct('n', 2), 'b');
other: INSERT INTO t VALUES (3, named_struct('n', 3), 'a');
OPTIMIZE t;
