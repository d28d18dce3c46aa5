-- deltacheck case 1
-- A partition value of each type survives the way through text, a rewrite and a checkpoint.
CREATE TABLE t (k INT, b BOOLEAN, n BIGINT, d DECIMAL(10, 2), f DOUBLE, day DATE, at TIMESTAMP)
  PARTITIONED BY (b, n, d, f, day, at);
INSERT INTO t VALUES
  (1, true, -9007199254740993, 1.50, 0.1D, DATE '2024-02-29', TIMESTAMP '2024-02-29 23:59:59.123456'),
  (2, false, 0, 0.05, -2.5D, DATE '1969-12-31', TIMESTAMP '1969-12-31 00:00:00'),
  (3, NULL, NULL, NULL, NULL, NULL, NULL);
UPDATE t SET k = k + 10;
CHECKPOINT t;
DELETE FROM t WHERE day = DATE '2024-02-29' AND at = TIMESTAMP '2024-02-29 23:59:59.123456';
