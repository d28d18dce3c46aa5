-- deltacheck case 1
-- A filter that is given as values means what its SQL does: each operator, zeros, NULL, quotes and times.
CREATE TABLE t (k BIGINT, x DOUBLE, ok BOOLEAN, `The "Text"` STRING, d DATE, at TIMESTAMP) WITH FORM (probes = 'off');
INSERT INTO t VALUES (0, 0.0, false, '', DATE '2024-02-29', TIMESTAMP '2024-02-29 12:00:00.000001'),
  (1, 0.5, true, 'It\'s', DATE '2024-03-01', TIMESTAMP '2024-02-29 12:00:00'),
  (2, 1.0, true, 'it\'s', DATE '2024-02-28', TIMESTAMP '2024-02-29 00:00:00'), (NULL, NULL, NULL, NULL, NULL, NULL);
SELECT k FROM t WHERE k = 0 WITH FORM (via = 'tuples');
SELECT k FROM t WHERE k <> 1 WITH FORM (via = 'tuples');
SELECT k FROM t WHERE k < 1 OR k > 1 WITH FORM (via = 'tuples');
SELECT k FROM t WHERE k <= 1 AND k >= 1 WITH FORM (via = 'tuples');
SELECT k FROM t WHERE k IN (0, 2) WITH FORM (via = 'tuples');
SELECT k FROM t WHERE k NOT IN (0, 2) WITH FORM (via = 'tuples');
SELECT k FROM t WHERE k IS NULL WITH FORM (via = 'tuples');
SELECT k FROM t WHERE k IS NOT NULL WITH FORM (via = 'tuples');
SELECT k FROM t WHERE x = 0.5D OR x = 0.0D WITH FORM (via = 'tuples');
SELECT k FROM t WHERE ok = false WITH FORM (via = 'tuples');
SELECT k FROM t WHERE ok = true AND k = 1 OR k = 0 WITH FORM (via = 'tuples');
SELECT k FROM t WHERE `The "Text"` IN ('', 'It\'s') WITH FORM (via = 'tuples');
SELECT k FROM t WHERE d = DATE '2024-02-29' WITH FORM (via = 'tuples');
SELECT k FROM t WHERE at = TIMESTAMP '2024-02-29 12:00:00.000001' WITH FORM (via = 'tuples');
SELECT k FROM t WHERE k = 1 WITH FORM (via = 'table', filters = 'terse');
SELECT k FROM t WHERE ok = true AND k IN (0, 2) WITH FORM (via = 'table', filters = 'terse');
SELECT k FROM t WHERE k IN (0, 2) OR k IS NULL WITH FORM (via = 'table', filters = 'terse');
SELECT k FROM t WHERE k IS NULL WITH FORM (via = 'table', filters = 'terse');
SELECT k FROM t WHERE true WITH FORM (via = 'table', filters = 'terse');
SELECT k FROM t WHERE false WITH FORM (via = 'table', filters = 'terse');
SELECT ok, k FROM t WHERE k > 0 WITH FORM (via = 'scan');
SELECT ok, k FROM t WHERE k > 0 WITH FORM (via = 'table');
SELECT ok, k FROM t WHERE k > 0 WITH FORM (via = 'pandas');
