-- deltacheck case 1
-- Each call that writes data files follows the options of its Parquet writer.
CREATE TABLE t (k BIGINT NOT NULL, v STRING) WITH FORM (probes = 'off', create = 'first-write');
INSERT INTO t SELECT id, CASE WHEN id % 2 = 0 THEN 'an even number' ELSE 'an odd number' END FROM range(60)
  WITH FORM (codec = 'gzip', row_group = 2, batches = 'several');
DELETE FROM t WHERE k = 1 WITH FORM (codec = 'gzip', dictionary = 'off');
UPDATE t SET v = 'changed' WHERE k = 2 WITH FORM (codec = 'zstd', bloom_filter = 'on');
MERGE INTO t USING (VALUES (3, 'merged')) AS s (k, v) ON t.k = s.k WHEN MATCHED THEN UPDATE SET *
  WITH FORM (codec = 'lz4-raw', pages = 'plain');
INSERT INTO t SELECT id, CASE WHEN id % 2 = 0 THEN 'an even number' ELSE 'an odd number' END FROM range(60)
  WITH FORM (codec = 'uncompressed', pages = 'few-rows', statistics = 'short');
OPTIMIZE t WITH FORM (codec = 'gzip', pages = 'v2');
OPTIMIZE t ZORDER BY (k) WITH FORM (codec = 'gzip', level = 'least');
INSERT OVERWRITE t SELECT id, CASE WHEN id % 2 = 0 THEN 'an even number' ELSE 'an odd number' END FROM range(60)
  WITH FORM (codec = 'gzip', level = 'most', pages = 'few-bytes');
INSERT INTO t REPLACE WHERE k = 7 VALUES (7, 'replaced') WITH FORM (codec = 'brotli', statistics = 'off');
INSERT INTO t VALUES (60, 'a') WITH FORM (codec = 'brotli', level = 'least');
INSERT INTO t VALUES (61, 'b') WITH FORM (codec = 'brotli', level = 'most');
INSERT INTO t VALUES (62, 'c') WITH FORM (codec = 'zstd', level = 'least');
INSERT INTO t VALUES (63, 'd') WITH FORM (codec = 'zstd', level = 'most');
INSERT INTO t VALUES (64, 'e') WITH FORM (codec = 'snappy');
INSERT INTO t VALUES (65, 'f') WITH FORM (codec = 'lz4');
SELECT * FROM t;
