-- deltacheck case 1
-- Filters are right at the bounds, wherever a checkpoint keeps them.
CREATE TABLE t (a TIMESTAMP, b STRING, c INT) TBLPROPERTIES ('delta.dataSkippingNumIndexedCols' = '2',
  'delta.checkpoint.writeStatsAsJson' = 'false', 'delta.checkpoint.writeStatsAsStruct' = 'true');
INSERT INTO t VALUES (TIMESTAMP '2024-02-29 12:00:00.000999', 'zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz', 1);
INSERT INTO t VALUES (TIMESTAMP '2024-02-29 12:00:00', 'a', 2);
CHECKPOINT t;
SELECT c FROM t WHERE a >= TIMESTAMP '2024-02-29 12:00:00.000999';
SELECT c FROM t WHERE b >= 'zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz';
SELECT b FROM t WHERE c = 2;
