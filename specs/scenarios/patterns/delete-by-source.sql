-- deltacheck case 1
-- A MERGE mirrors its source within one partition.
CREATE TABLE t (id BIGINT, v INT, p STRING) PARTITIONED BY (p);
INSERT INTO t VALUES (1, 1, 'a'), (2, 2, 'a'), (3, 3, 'b');
MERGE INTO t USING (VALUES (1, 10, 'a'), (4, 40, 'a')) AS s (id, v, p) ON t.id = s.id
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *
  WHEN NOT MATCHED BY SOURCE AND t.p = 'a' THEN DELETE;
