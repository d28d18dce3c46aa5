-- deltacheck case 1
-- Report: https://github.com/delta-io/delta-rs/issues/2980
-- Fails on: 0.19.2
-- Passes on: 0.25.5
-- Shows: Error evaluating predicate
CREATE TABLE t (p STRING, d DATE, v BIGINT) PARTITIONED BY (p);
INSERT INTO t VALUES ('a', DATE '2024-02-29', 0), ('b', DATE '2024-02-29', 0);
OPEN a;
MERGE INTO t USING (VALUES ('a', DATE '2024-02-29', 1)) AS s (p, d, v) ON t.p = s.p AND t.d = s.d
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
a: MERGE INTO t USING (VALUES ('b', DATE '2024-02-29', 2)) AS s (p, d, v) ON t.p = s.p AND t.d = s.d
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
