-- deltacheck case 1
-- UPDATE stores the very values that it is given, zeros, quotes and times in any zone among them.
CREATE TABLE t (k BIGINT, n BIGINT, x DOUBLE, ok BOOLEAN, `The Text` STRING, at TIMESTAMP) WITH FORM (probes = 'off');
INSERT INTO t VALUES (1, 1, 1.0, true, 'A', NULL), (2, 2, 2.0, false, 'a', NULL);
UPDATE t SET n = 0, x = 0.0D, ok = false, `The Text` = '', at = TIMESTAMP '2024-02-29 12:00:00.5' WHERE `The Text` = 'A'
  WITH FORM (assignments = 'values');
UPDATE t SET n = -9007199254740993, x = 0.123456789012D, ok = true, `The Text` = ' It\'s "A\\B", isn\'t it ',
  at = TIMESTAMP '2024-02-29 12:00:00.25' WHERE k = 2
  WITH FORM (assignments = 'values', time = 'zoned', local_zone = 'America/St_Johns');
UPDATE t SET at = TIMESTAMP '2024-02-29 12:00:00.015625'
  WITH FORM (assignments = 'values', time = 'naive', local_zone = 'Asia/Kolkata');
UPDATE t SET `The Text` = 'Mixed Case', n = k, k = n WHERE ok;
DELETE FROM t WHERE `The Text` = 'Mixed Case';
DELETE FROM t;
