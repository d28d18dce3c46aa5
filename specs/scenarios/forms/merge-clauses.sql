-- deltacheck case 1
-- Each kind of clause has its condition and all its assignments, and a source counts with all its batches.
CREATE TABLE t (k BIGINT, v STRING, `Unit Price` BIGINT) WITH FORM (probes = 'off');
INSERT INTO t SELECT id, 'old', id FROM range(8);
MERGE INTO t USING (SELECT id, 'New', id + 100 FROM range(4) UNION ALL SELECT id, 'New', id + 100 FROM range(8, 11))
  AS s (k, v, `Unit Price`) ON t.k = s.k
  WHEN MATCHED AND s.k = 0 THEN DELETE
  WHEN MATCHED AND s.k = 1 AND s.v = 'New' THEN UPDATE SET v = 'Set', `Unit Price` = 0
  WHEN MATCHED AND s.k = 2 THEN UPDATE SET *
  WHEN NOT MATCHED AND s.k = 8 THEN INSERT (k, v) VALUES (s.k, 'Listed')
  WHEN NOT MATCHED AND s.k = 9 THEN INSERT *
  WHEN NOT MATCHED BY SOURCE AND t.k = 4 THEN DELETE
  WHEN NOT MATCHED BY SOURCE AND t.k = 5 THEN UPDATE SET v = 'Gone', `Unit Price` = -1
  WITH FORM (batches = 'many', aliases = 'words');
MERGE INTO t USING (VALUES (1, 'x', 7), (20, 'y', 8)) AS s (k, v, `Unit Price`) ON t.k = s.k
  WHEN MATCHED THEN UPDATE SET k = s.k WHEN NOT MATCHED THEN INSERT (k) VALUES (s.k)
  WITH FORM (star = 'except', source = 'collected', rows = 'stream', batches = 'with-empty');
MERGE INTO t USING (VALUES (2, 'p', 1, 5), (21, 'q', 2, 6)) AS s (k, v, `Unit Price`, extra) ON t.k = s.k
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
MERGE INTO t USING (VALUES (3, 'r')) AS s (id, text) ON t.k = s.id WHEN MATCHED THEN UPDATE SET v = s.text
  WITH FORM (aliases = 'source-only');
MERGE INTO t USING (VALUES (6)) AS s (id) ON t.k = s.id WHEN MATCHED THEN DELETE WITH FORM (aliases = 'target-only');
MERGE INTO t USING (SELECT * FROM t LIMIT 0) AS s ON t.k = s.k WHEN NOT MATCHED BY SOURCE THEN UPDATE SET v = 'Alone';
MERGE INTO t USING (VALUES (1)) AS s (k) ON t.k = s.k WHEN NOT MATCHED BY SOURCE THEN DELETE;
