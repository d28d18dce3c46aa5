-- deltacheck case 1
-- Arrow types that Delta lacks become its own, at any depth, and no value changes.
CREATE TABLE t (k BIGINT, b TINYINT, h SMALLINT, i INT, s STRING, raw BINARY, at TIMESTAMP, wall TIMESTAMP_NTZ, d DATE,
  times ARRAY<TIMESTAMP>, part STRUCT<n INT, at TIMESTAMP, raw BINARY>) WITH FORM (probes = 'off', create = 'first-write');
INSERT INTO t VALUES (9223372036854775807, 127, 32767, 2147483647, 'é', X'00FF', TIMESTAMP '2024-02-29 12:00:00.123456',
  TIMESTAMP_NTZ '2024-02-29 12:00:00.123456', DATE '2024-02-29', array(TIMESTAMP '2024-02-29 12:00:00.123456', NULL),
  named_struct('n', 2147483647, 'at', TIMESTAMP '2024-02-29 12:00:00.123456', 'raw', X'0102'))
  WITH FORM (integers = 'unsigned', bytes = 'fixed', lists = 'fixed', time_unit = 'ns', time_zone = 'Asia/Tokyo');
MERGE INTO t USING (SELECT * FROM t) AS s ON t.at = s.at AND t.k = s.k WHEN MATCHED THEN UPDATE SET *
  WITH FORM (time_unit = 'ns', time_zone = 'Asia/Tokyo');
MERGE INTO t USING (SELECT * FROM t) AS s ON t.i = s.i WHEN MATCHED THEN UPDATE SET * WITH FORM (integers = 'unsigned', strings = 'large');
MERGE INTO t USING (SELECT * FROM t) AS s ON t.s = s.s WHEN MATCHED THEN UPDATE SET * WITH FORM (bytes = 'fixed', lists = 'fixed');
INSERT INTO t SELECT * FROM t WITH FORM (strings = 'view', bytes = 'view', lists = 'item', dates = '64', buffers = 'sliced');
INSERT INTO t SELECT * FROM t WITH FORM (rows = 'pandas', time_zone = '-03:30');
INSERT INTO t SELECT * FROM t WITH FORM (rows = 'polars');
INSERT INTO t VALUES (1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL) WITH FORM (nulls = 'untyped');
SELECT * FROM t WITH FORM (via = 'table');
SELECT part, i, k FROM t WITH FORM (via = 'pandas');
