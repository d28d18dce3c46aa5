-- deltacheck case 1
-- A filter on partitions picks just their files, whatever the type and however it is given.
CREATE TABLE t (k BIGINT, p STRING, n INT, ok BOOLEAN, d DATE, at TIMESTAMP) PARTITIONED BY (p, n, ok, d, at)
  WITH FORM (probes = 'off');
SELECT * FROM t WITH FORM (answer = 'files');
SELECT * FROM t WITH FORM (answer = 'estimate');
INSERT INTO t VALUES (1, 'A b', 0, false, DATE '2024-02-29', TIMESTAMP '2024-02-29 12:00:00.000001'),
  (2, 'A b', 1, true, DATE '2024-03-01', TIMESTAMP '2024-02-29 12:00:00'),
  (3, 'a b', 1, true, DATE '2024-03-01', TIMESTAMP '2024-02-29 12:00:00'),
  (4, 'c', 2, true, DATE '2024-03-02', TIMESTAMP '2024-02-29 00:00:00'),
  (5, 'c', 2, true, DATE '2024-03-02', TIMESTAMP '2024-02-29 00:00:00'), (6, NULL, NULL, NULL, NULL, NULL);
SELECT * FROM t WITH FORM (answer = 'partitions', also = 'describe');
SELECT * FROM t WITH FORM (answer = 'estimate');
SELECT k FROM t WHERE p = 'A b' AND n = 1 WITH FORM (answer = 'files');
SELECT k FROM t WHERE p = 'A b' AND n = 1 WITH FORM (answer = 'partitions');
SELECT k FROM t WHERE p = 'A b' AND n = 1 WITH FORM (via = 'pruned');
SELECT k FROM t WHERE p IN ('a b', 'c') WITH FORM (answer = 'files');
SELECT k FROM t WHERE p IN ('a b', 'c') WITH FORM (answer = 'files', filters = 'deprecated');
SELECT k FROM t WHERE p IN ('a b', 'c') WITH FORM (answer = 'partitions', filters = 'deprecated');
SELECT k FROM t WHERE p IN ('a b', 'c') WITH FORM (via = 'pruned', filters = 'deprecated');
SELECT k FROM t WHERE p IN ('a b', 'c') WITH FORM (via = 'table');
SELECT k FROM t WHERE p IN ('a b', 'c') WITH FORM (via = 'pandas');
SELECT k FROM t WHERE n = 0 OR p = 'c' WITH FORM (answer = 'files');
SELECT k FROM t WHERE n = 0 OR p = 'c' WITH FORM (answer = 'partitions');
SELECT k FROM t WHERE n >= 2 WITH FORM (answer = 'files');
SELECT k FROM t WHERE n NOT IN (0, 2) WITH FORM (answer = 'files');
SELECT k FROM t WHERE ok = false WITH FORM (answer = 'files');
SELECT k FROM t WHERE d = DATE '2024-02-29' WITH FORM (answer = 'files');
SELECT k FROM t WHERE at = TIMESTAMP '2024-02-29 12:00:00.000001' WITH FORM (answer = 'files');
SELECT k FROM t WHERE n = 1 OR p IS NULL WITH FORM (answer = 'files', filters = 'sql');
SELECT k FROM t WHERE n = 1 OR p IS NULL WITH FORM (answer = 'partitions', filters = 'sql');
