-- deltacheck case 1
-- The check for conflicts can evaluate a MERGE's keys of each common type.
CREATE TABLE t (p STRING, d DATE, k BIGINT, v BIGINT) PARTITIONED BY (p);
INSERT INTO t VALUES ('a', DATE '2024-02-29', 1, 0), ('b', DATE '2024-02-29', 1, 0);
OPEN a;
MERGE INTO t USING (VALUES ('a', DATE '2024-02-29', 1, 1)) AS s (p, d, k, v) ON t.p = s.p AND t.d = s.d AND t.k = s.k
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
a: MERGE INTO t USING (VALUES ('b', DATE '2024-02-29', 1, 2)) AS s (p, d, k, v) ON t.p = s.p AND t.d = s.d AND t.k = s.k
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
