-- an empty table
CREATE TABLE t (k INT, s STRING);
SELECT * FROM t;

-- every plain type, and NULL
CREATE TABLE t (a BOOLEAN, d INT, e BIGINT, f FLOAT, g DOUBLE, h DECIMAL(9, 2), i STRING,
  j BINARY, k DATE, l TIMESTAMP);
INSERT INTO t VALUES
  (true, 3, 4, 0.5F, 1.5D, 1.25, 'é\'s', X'6162', DATE '2024-02-29', TIMESTAMP '2024-02-29 12:00:00.001'),
  (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
SELECT * FROM t;

-- small integers
CREATE TABLE t (b TINYINT, c SMALLINT);
INSERT INTO t VALUES (1, 2), (NULL, NULL);
SELECT * FROM t;

-- microseconds
CREATE TABLE t (l TIMESTAMP);
INSERT INTO t VALUES (TIMESTAMP '2024-02-29 12:00:00.000001');
SELECT * FROM t;

-- TIMESTAMP_NTZ
CREATE TABLE t (n TIMESTAMP_NTZ);
INSERT INTO t VALUES (TIMESTAMP_NTZ '2024-02-29 12:00:00');
SELECT * FROM t;

-- nested types
CREATE TABLE t (r STRUCT<x INT, y STRING>, a ARRAY<INT>, m MAP<STRING, INT>);
INSERT INTO t VALUES (NAMED_STRUCT('x', 1, 'y', 'a'), ARRAY(1, 2), MAP('a', 1));
SELECT * FROM t;
SELECT * FROM t WHERE r.x = 1;

-- partitions
CREATE TABLE t (k INT, s STRING) PARTITIONED BY (s);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
SELECT * FROM t;

-- a projection
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
SELECT s FROM t;

-- filters
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
SELECT * FROM t WHERE k >= 2 OR s IS NULL;
SELECT * FROM t WHERE k IN (1, 3) AND NOT (s <> 'a');
SELECT * FROM t WHERE CAST(k AS BIGINT) + 1 BETWEEN 3 AND 4;
SELECT * FROM t WHERE COALESCE(k, 0) = CASE WHEN s = 'a' THEN 1 ELSE 0 END;

-- an earlier version
CREATE TABLE t (k INT, s STRING);
[one] INSERT INTO t VALUES (1, 'a'), (2, 'b');
INSERT INTO t VALUES (3, 'c');
SELECT * FROM t VERSION AS OF STEP one;

-- an earlier time
CREATE TABLE t (k INT, s STRING);
[one] INSERT INTO t VALUES (1, 'a'), (2, 'b');
INSERT INTO t VALUES (3, 'c');
SELECT * FROM t TIMESTAMP AS OF STEP one;

-- the change feed
CREATE TABLE t (k INT, s STRING) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
[one] INSERT INTO t VALUES (1, 'a'), (2, 'b');
SELECT * FROM table_changes('t', STEP one);

-- history
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
DESCRIBE HISTORY t;

-- a stream
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
STREAM t TO r;
INSERT INTO t VALUES (3, 'c');
STREAM t TO r;

-- an old snapshot
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
OPEN a;
INSERT INTO t VALUES (3, 'c');
a: SELECT * FROM t;
a: INSERT INTO t VALUES (4, 'd');

-- overwrite
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
INSERT OVERWRITE t VALUES (3, 'c');

-- replace-where
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
INSERT INTO t REPLACE WHERE k = 1 VALUES (1, 'c');

-- delete
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
DELETE FROM t WHERE k = 1;

-- update
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
UPDATE t SET s = 'c' WHERE k = 1;

-- merge
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
MERGE INTO t USING (VALUES (1, 'c'), (3, 'd')) AS s (k, s) ON t.k = s.k
  WHEN MATCHED AND t.k = 1 THEN UPDATE SET s = s.s WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT *;

-- upsert
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
MERGE INTO t USING (VALUES (1, 'c'), (3, 'd')) AS s (k, s) ON t.k = s.k
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;

-- schema evolution
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
INSERT WITH SCHEMA EVOLUTION INTO t (k, s, n) VALUES (3, 'c', true);

-- a transaction
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
INSERT WITH TRANSACTION ('app', 1) INTO t VALUES (3, 'c');
INSERT WITH TRANSACTION ('app', 1) INTO t VALUES (3, 'c');

-- column rules
CREATE TABLE t (k INT, g INT GENERATED ALWAYS AS (k + 1));
INSERT INTO t (k) VALUES (1);

-- an identity column
CREATE TABLE t (k INT, i BIGINT GENERATED ALWAYS AS IDENTITY);
INSERT INTO t (k) VALUES (1);

-- optimize
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
INSERT INTO t VALUES (3, 'c');
OPTIMIZE t;

-- vacuum
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
VACUUM t LITE;

-- a full vacuum
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
VACUUM t;

-- checkpoint
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
CHECKPOINT t;
SELECT * FROM t;

-- clean-log
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
CLEAN LOG t;

-- the clock
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
ADVANCE CLOCK 1 DAY;
SELECT * FROM t;

-- restore
CREATE TABLE t (k INT, s STRING);
[one] INSERT INTO t VALUES (1, 'a'), (2, 'b');
INSERT INTO t VALUES (3, 'c');
RESTORE TABLE t TO VERSION AS OF STEP one;

-- add-columns
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
ALTER TABLE t ADD COLUMNS (n INT);
SELECT * FROM t;

-- rename-column
CREATE TABLE t (k INT, s STRING) TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
INSERT INTO t VALUES (1, 'a'), (2, 'b');
ALTER TABLE t RENAME COLUMN s TO n;

-- drop-column
CREATE TABLE t (k INT, s STRING) TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
INSERT INTO t VALUES (1, 'a'), (2, 'b');
ALTER TABLE t DROP COLUMN s;

-- move-column
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
ALTER TABLE t ALTER COLUMN s FIRST;

-- widen-column
CREATE TABLE t (k INT, s STRING) TBLPROPERTIES ('delta.enableTypeWidening' = 'true');
INSERT INTO t VALUES (1, 'a'), (2, 'b');
ALTER TABLE t ALTER COLUMN k TYPE BIGINT;

-- drop-not-null
CREATE TABLE t (k INT NOT NULL, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
ALTER TABLE t ALTER COLUMN k DROP NOT NULL;

-- constraints
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
ALTER TABLE t ADD CONSTRAINT c CHECK (k > 0);
ALTER TABLE t DROP CONSTRAINT c;

-- properties
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
ALTER TABLE t SET TBLPROPERTIES ('a' = 'b');
ALTER TABLE t UNSET TBLPROPERTIES ('a');

-- cluster-by
CREATE TABLE t (`k.1` INT, s STRING) CLUSTER BY (`k.1`);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
ALTER TABLE t CLUSTER BY (s);

-- common-functions
CREATE TABLE t (s STRING, d DATE, at TIMESTAMP, n INT, text STRING, number BIGINT);
INSERT INTO t VALUES (' aß😀_\t ', DATE '2024-12-31', TIMESTAMP '1969-12-31 23:59:59.5', -3, '', 0), ('', NULL, NULL, NULL, '', 0), (NULL, NULL, NULL, 1, '', 0);
UPDATE t SET text = upper(s) || lower(s) || trim(s) || '|' || ltrim(s) || rtrim(s) || substring(s, 3, 2) || substring(s, 9) || n;
UPDATE t SET number = length(s) * 100 + abs(n), text = concat(year(d), quarter(d), month(at), day(at), hour(at), minute(at), hour(d));
SELECT n FROM t WHERE s LIKE '_a_%\_%' AND s NOT LIKE '%b%';
DELETE FROM t WHERE startswith(s, ' a') AND endswith(s, ' ') AND contains(s, '') AND year(at) = 1969;

-- spark-functions
CREATE TABLE t (at TIMESTAMP, m DECIMAL(6, 2), x STRUCT<a INT, b STRING>, p STRING GENERATED ALWAYS AS (date_format(at, 'yyyy-MM'))) PARTITIONED BY (p);
ALTER TABLE t ADD CONSTRAINT c CHECK (round(m) > 0);
INSERT INTO t (at, m, x) VALUES (TIMESTAMP '2024-01-31 12:00:00', 2.00, NULL);
UPDATE t SET at = at + INTERVAL 1 MONTH, m = m / 3, x.b = lpad(m, 6, '0') WHERE dayofweek(at) = 4;

-- replace-table
CREATE TABLE t (k INT, s STRING) TBLPROPERTIES ('a' = 'b');
INSERT INTO t VALUES (1, 'a');
REPLACE TABLE t (n BIGINT, p DATE) PARTITIONED BY (p);

-- replace-table, with no properties
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a');
REPLACE TABLE t (n BIGINT);

-- alter-field
CREATE TABLE t (k INT, a ARRAY<STRUCT<x INT, y INT>>) TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.enableTypeWidening' = 'true');
INSERT INTO t VALUES (1, array(named_struct('x', 2, 'y', 3)));
ALTER TABLE t ADD COLUMN a.element.z STRING FIRST;
ALTER TABLE t RENAME COLUMN a.element.x TO w;
ALTER TABLE t ALTER COLUMN a.element.w TYPE BIGINT;
ALTER TABLE t DROP COLUMN a.element.y;

-- set-default
CREATE TABLE t (k INT, s STRING);
ALTER TABLE t ALTER COLUMN s SET DEFAULT 'a';
INSERT INTO t (k) VALUES (1);
ALTER TABLE t ALTER COLUMN s DROP DEFAULT;

-- purge and drop-feature
CREATE TABLE t (k INT, p INT) PARTITIONED BY (p) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (1, 1), (2, 1), (1, 2), (2, 2);
DELETE FROM t WHERE k = 1;
REORG TABLE t WHERE p = 1 APPLY (PURGE);
ALTER TABLE t DROP FEATURE deletionVectors;

-- recluster
CREATE TABLE t (k INT, s STRING) CLUSTER BY (k);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
OPTIMIZE t FULL;

-- clone
CREATE TABLE t (k INT, s STRING);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
SHALLOW CLONE t AS c;
c: INSERT INTO t VALUES (3, 'c');

-- convert
CREATE TABLE t (k INT, s STRING) USING PARQUET AS VALUES (1, 'a');
CONVERT TO DELTA t;

-- a race through the S3 endpoint
CREATE TABLE t (k BIGINT);
INSERT INTO t VALUES (1);
BEGIN RACE;
a: INSERT INTO t VALUES (2);
b: INSERT INTO t VALUES (3);
c: SELECT * FROM t;
END RACE RUN a UP TO WRITING A COMMIT RUN b RUN c;
