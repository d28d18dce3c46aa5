-- deltacheck case 1
-- A MERGE and a replaceWhere add columns to a partitioned table, and an evolving write may leave one out.
CREATE TABLE t (k BIGINT, v BIGINT, p STRING) PARTITIONED BY (p);
INSERT INTO t VALUES (1, 0, 'a'), (2, 0, 'b');
INSERT WITH SCHEMA EVOLUTION INTO t (k, p, a, b) REPLACE WHERE p = 'a' VALUES (3, 'a', 1L, 2L);
MERGE WITH SCHEMA EVOLUTION INTO t USING (VALUES (2, 1, 'b', 7L), (4, 1, 'b', 8L)) AS s (k, v, p, c) ON t.k = s.k
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
