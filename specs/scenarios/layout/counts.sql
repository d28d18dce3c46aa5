-- deltacheck case 1
-- Each operation reports the rows and files that it touched.
CREATE TABLE t (k INT, p STRING) PARTITIONED BY (p);
INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'b'), (4, 'b'), (5, 'c');
UPDATE t SET k = k + 10 WHERE k < 3;
DELETE FROM t WHERE k = 3;
MERGE INTO t USING (VALUES (4, 'b'), (5, 'c'), (6, 'c')) AS s (k, p) ON t.k = s.k
  WHEN MATCHED AND s.k = 4 THEN DELETE WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
