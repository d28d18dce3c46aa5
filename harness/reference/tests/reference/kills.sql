-- mutant delete-takes-null snapshot/rows
CREATE TABLE t (a INT);
INSERT INTO t VALUES (NULL);
DELETE FROM t WHERE a = 0;

-- mutant replace-where-takes-null snapshot/rows
CREATE TABLE t (a INT);
INSERT INTO t VALUES (NULL);
INSERT INTO t REPLACE WHERE a = 0 SELECT * FROM t LIMIT 0;

-- mutant update-bound-exclusive snapshot/rows
CREATE TABLE t (a INT, b INT);
INSERT INTO t VALUES (1, 0);
UPDATE t SET b = a WHERE 0 <= 0;

-- mutant merge-null-keys-match snapshot/rows
CREATE TABLE t (a INT);
INSERT INTO t VALUES (NULL);
MERGE INTO t USING (VALUES (NULL)) AS s (a) ON t.a = s.a
  WHEN NOT MATCHED THEN INSERT *;

-- mutant merge-by-source-unconditional snapshot/rows
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
MERGE INTO t USING (SELECT a FROM t LIMIT 0) AS s (a) ON false
  WHEN NOT MATCHED BY SOURCE AND false THEN DELETE;

-- mutant merge-dup-source outcome/ambiguous-merge
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
MERGE INTO t USING (VALUES (0), (0)) AS s (a) ON true
  WHEN MATCHED THEN UPDATE SET *;

-- mutant merge-8193-false-dup outcome/fails
CREATE TABLE t (k BIGINT);
INSERT INTO t SELECT id FROM range(8193);
MERGE INTO t USING (VALUES (1)) AS s (k) ON t.k = s.k WHEN MATCHED THEN DELETE;

-- mutant merge-evolve-no-new-column outcome/fails
CREATE TABLE t (a INT);
MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT a, b FROM t LIMIT 0) AS s (a, b) ON false
  WHEN MATCHED THEN DELETE;

-- mutant merge-evolve-notnull-reject outcome/fails
CREATE TABLE t (k INT NOT NULL);
MERGE WITH SCHEMA EVOLUTION INTO t USING (VALUES (1)) AS s (k) ON t.k = s.k WHEN NOT MATCHED THEN INSERT *;

-- mutant zorder-space-partition outcome/fails
CREATE TABLE t (k INT, p STRING) PARTITIONED BY (p);
INSERT INTO t VALUES (1, 'x y');
OPTIMIZE t ZORDER BY (k);

-- mutant columns-by-position snapshot/rows
CREATE TABLE t (a INT, b INT);
INSERT INTO t (b, a) VALUES (1, 0);

-- mutant struct-fields-swapped snapshot/rows
CREATE TABLE t (a STRUCT<a ARRAY<STRUCT<a BIGINT, b BIGINT>>, b ARRAY<STRUCT<a BIGINT, b BIGINT>>>);
INSERT OVERWRITE t VALUES (named_struct('b', array(), 'a', NULL));

-- mutant always-evolves outcome/unknown-column
CREATE TABLE t (a INT);
INSERT INTO t (a, b) SELECT a, b FROM t LIMIT 0;

-- mutant empty-overwrite-idle outcome/append-only
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.appendOnly' = 'true');
INSERT INTO t VALUES (0);
INSERT OVERWRITE t SELECT * FROM t LIMIT 0;

-- mutant delete-partition-empty-file snapshot/rows
CREATE TABLE t (a INT)
  TBLPROPERTIES ('deltacheck.files' = 'empty');
INSERT INTO t VALUES (0);
DELETE FROM t;

-- mutant restore-ignores-dv snapshot/rows
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
[s2] INSERT INTO t VALUES (1), (0);
INSERT INTO t REPLACE WHERE a = 0 SELECT * FROM t LIMIT 0;
RESTORE TABLE t TO VERSION AS OF STEP s2;

-- mutant restore-keeps-schema snapshot/schema
[s0] CREATE TABLE t (a INT);
ALTER TABLE t ADD COLUMNS (b INT);
RESTORE TABLE t TO VERSION AS OF STEP s0;

-- mutant restore-vacuumed-files protocol/file.live-exists
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 0 hours');
[s2] INSERT INTO t VALUES (0);
MERGE INTO t USING (SELECT a FROM t LIMIT 0) AS s (a) ON false
  WHEN NOT MATCHED BY SOURCE THEN DELETE;
VACUUM t FULL;
RESTORE TABLE t TO VERSION AS OF STEP s2;

-- mutant clone-loses-vectors clone/rows
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (1), (2);
DELETE FROM t WHERE k = 1;
SHALLOW CLONE t AS c;

-- mutant optimize-idle layout/not-compacted
CREATE TABLE t (a INT)
  TBLPROPERTIES ('deltacheck.files' = 'empty');
INSERT INTO t VALUES (0);
OPTIMIZE t;

-- mutant delete-rewrites-everything layout/partition-rewritten
CREATE TABLE t (k INT, p INT) PARTITIONED BY (p);
INSERT INTO t VALUES (1, 1), (2, 2);
DELETE FROM t WHERE p IN (1);

-- mutant target-size-ignored layout/target-size
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.targetFileSize' = '1');
INSERT INTO t VALUES (0);
INSERT INTO t VALUES (0);
OPTIMIZE t;

-- mutant null-let-in outcome/not-null
CREATE TABLE t (k INT NOT NULL);
INSERT INTO t VALUES (NULL);

-- mutant constraint-unenforced outcome/constraint
CREATE TABLE t (a INT);
ALTER TABLE t ADD CONSTRAINT k1 CHECK (false);
MERGE INTO t USING (VALUES (0)) AS s (a) ON false
  WHEN NOT MATCHED THEN INSERT *;

-- mutant constraint-spares-old-rows outcome/constraint
CREATE TABLE t (k INT);
INSERT INTO t VALUES (0);
ALTER TABLE t ADD CONSTRAINT c CHECK (k > 0);

-- mutant invariant-unenforced outcome/invariant
CREATE TABLE t (a TINYINT INVARIANT (false));
INSERT INTO t VALUES (0);

-- mutant generated-unchecked outcome/generated-column
CREATE TABLE t (k INT, g INT GENERATED ALWAYS AS (k));
INSERT INTO t VALUES (1, 2);

-- mutant identity-takes-values outcome/identity-given
CREATE TABLE t (a BIGINT GENERATED ALWAYS AS IDENTITY (START WITH 9007199254740992 INCREMENT BY 1));
MERGE INTO t USING (SELECT a FROM t LIMIT 0) AS s (a) ON false
  WHEN NOT MATCHED THEN INSERT *;

-- mutant append-only-ignored outcome/append-only
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.appendOnly' = 'true');
INSERT INTO t VALUES (0);
UPDATE t SET a = 1;

-- mutant replace-where-unchecked outcome/replace-where-mismatch
CREATE TABLE t (a INT);
INSERT INTO t REPLACE WHERE false VALUES (0);

-- mutant duplicate-columns outcome/duplicate-column
CREATE TABLE t (a INT);
ALTER TABLE t ADD COLUMNS (a INT);

-- mutant new-column-not-null outcome/new-column-not-null
CREATE TABLE t (k INT);
INSERT INTO t VALUES (1);
ALTER TABLE t ADD COLUMNS (n INT NOT NULL);

-- mutant rename-unmapped outcome/needs-column-mapping
CREATE TABLE t (k INT);
ALTER TABLE t RENAME COLUMN k TO j;

-- mutant widening-not-enabled outcome/type-change
CREATE TABLE t (k INT);
ALTER TABLE t ALTER COLUMN k TYPE BIGINT;

-- mutant transaction-repeated snapshot/schema
CREATE TABLE t (a INT);
INSERT WITH TRANSACTION ('in/2024 "a".csv', 0) INTO t SELECT * FROM t LIMIT 0;
MERGE WITH SCHEMA EVOLUTION WITH TRANSACTION ('in/2024 "a".csv', 0) INTO t USING (SELECT a, b FROM t LIMIT 0) AS s (a, b) ON false
  WHEN NOT MATCHED THEN INSERT *;

-- mutant unknown-writer-feature outcome/unknown-feature
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
REQUIRE UNKNOWN FEATURE;
DELETE FROM t;

-- mutant delete-metric-partition metrics/rows-deleted
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
DELETE FROM t;

-- mutant error-after-commit snapshot/changed-by-error
CREATE TABLE t (a INT)
  TBLPROPERTIES ('deltacheck.files' = 'empty');
INSERT INTO t VALUES (0);
OPTIMIZE t;

-- mutant panics-on-least-long crash/panic
CREATE TABLE t (a BIGINT);
INSERT OVERWRITE t VALUES (-9223372036854775808);

-- mutant misses-concurrent-append isolation/no-serial-order
CREATE TABLE t (a INT);
OPEN c;
MERGE INTO t USING (VALUES (0)) AS s (a) ON false
  WHEN NOT MATCHED THEN INSERT *
  WHEN NOT MATCHED BY SOURCE THEN DELETE;
c: INSERT INTO t REPLACE WHERE true VALUES (0);

-- mutant misses-concurrent-delete protocol/file.data-change
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
INSERT INTO t VALUES (0);
OPEN b;
MERGE INTO t USING (VALUES (0)) AS s (a) ON true
  WHEN MATCHED THEN DELETE;
b: OPTIMIZE t;

-- mutant misses-concurrent-metadata snapshot/schema
CREATE TABLE t (a INT);
OPEN b;
ALTER TABLE t ADD COLUMNS (b INT);
b: ALTER TABLE t SET TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');

-- mutant stale-append-drops-winner isolation/no-serial-order
CREATE TABLE t (a INT);
OPEN c;
INSERT INTO t VALUES (0);
c: INSERT INTO t VALUES (0);

-- mutant writer-goes-back writer-snapshot/version
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
OPEN c;
c: DELETE FROM t;

-- mutant timestamps-cut-to-millis snapshot/rows
CREATE TABLE t (a TIMESTAMP);
INSERT INTO t VALUES (TIMESTAMP '2000-01-01 00:00:00.000999');

-- mutant negative-zero-lost snapshot/zero-sign
CREATE TABLE t (a DOUBLE);
INSERT INTO t VALUES (CAST('-0.0' AS DOUBLE));

-- mutant equal-rows-merged snapshot/rows
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0), (0);

-- mutant empty-array-as-null protocol/file.data-change
CREATE TABLE t (a INT, b ARRAY<STRUCT<c STRING>>) USING PARQUET
  AS VALUES (0, array());
CONVERT TO DELTA t;
OPTIMIZE t ZORDER BY (a);

-- mutant update-leaks-column layout/stray-column
CREATE TABLE t (a INT);
MERGE INTO t USING (VALUES (0)) AS s (a) ON false
  WHEN NOT MATCHED THEN INSERT *;

-- mutant int-stored-as-long protocol/data.column-types
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);

-- mutant timestamp-not-adjusted protocol/data.timestamp-adjustment
CREATE TABLE t (a TIMESTAMP);
INSERT INTO t VALUES (TIMESTAMP '2000-01-01 00:00:00');

-- mutant required-column-left-out protocol/data.not-null
CREATE TABLE t (a INT, b INT NOT NULL);
INSERT INTO t VALUES (0, 0);

-- mutant data-file-cut-short protocol/data.readable
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
INSERT INTO t VALUES (0);
MERGE INTO t USING (SELECT a FROM t LIMIT 0) AS s (a) ON false
  WHEN NOT MATCHED BY SOURCE THEN UPDATE SET a = 0;

-- mutant binary-partition-escaped snapshot/rows
CREATE TABLE t (a INT, b BINARY) PARTITIONED BY (b);
INSERT INTO t VALUES (0, X'61');

-- mutant partition-value-encoded snapshot/rows
CREATE TABLE t (a INT, b STRING) PARTITIONED BY (b);
INSERT OVERWRITE t VALUES (0, '/');

-- mutant partition-date-as-days protocol/partition.value-format
CREATE TABLE t (a DATE, b INT) PARTITIONED BY (a);
INSERT INTO t VALUES (DATE '2000-01-01', 0);

-- mutant null-partition-as-word protocol/partition.value-format
CREATE TABLE t (a INT, b INT) PARTITIONED BY (a);
INSERT INTO t VALUES (NULL, 0);

-- mutant decimal-stats-rounding protocol/stats.bounds-hold
CREATE TABLE t (a DECIMAL(20, 0));
INSERT INTO t VALUES (14273277537397462071);

-- mutant ts-stats-not-millis protocol/stats.timestamps-cut
CREATE TABLE t (a TIMESTAMP);
INSERT INTO t VALUES (TIMESTAMP '2000-01-01 00:00:00.001001');

-- mutant stats-ignore-nan protocol/stats.bounds-hold
CREATE TABLE t (a DOUBLE);
INSERT INTO t VALUES (CAST('NaN' AS DOUBLE)), (CAST('Infinity' AS DOUBLE)), (1.0D);

-- mutant stats-signed-bytes protocol/stats.bounds-hold
CREATE TABLE t (a STRING);
MERGE INTO t USING (VALUES ('a'), ('\U0010FFFF')) AS s (a) ON false
  WHEN NOT MATCHED THEN INSERT *;

-- mutant stats-null-count-zero protocol/stats.null-count
CREATE TABLE t (a INT);
INSERT OVERWRITE t VALUES (NULL);

-- mutant stats-count-live-rows protocol/stats.num-records
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (0), (1);
INSERT INTO t REPLACE WHERE a = 0 SELECT * FROM t LIMIT 0;

-- mutant cdf-delete-missing protocol/cdf.matches-rows
CREATE TABLE t (a BOOLEAN)
  TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
INSERT INTO t VALUES (false), (true);
INSERT INTO t REPLACE WHERE a SELECT * FROM t LIMIT 0;

-- mutant cdf-merge-omits-inserts protocol/cdf.matches-rows
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
INSERT INTO t VALUES (0);
MERGE INTO t USING (VALUES (0)) AS s (a) ON false
  WHEN NOT MATCHED THEN INSERT *
  WHEN NOT MATCHED BY SOURCE THEN UPDATE SET a = 0;

-- mutant cdf-images-cancel change-feed/images
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
INSERT INTO t VALUES (1), (2);
UPDATE t SET k = k + 1;

-- mutant cdf-update-unrecorded change-feed/images
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
INSERT INTO t VALUES (0);
[version_of_7] UPDATE t SET a = 1;
SELECT * FROM table_changes('t', STEP version_of_7);

-- mutant path-space-unencoded protocol/file.path-is-uri
CREATE TABLE t (a TIMESTAMP_NTZ, b INT) PARTITIONED BY (a);
INSERT INTO t VALUES (TIMESTAMP_NTZ '2000-01-01 00:00:00', 0);

-- mutant path-percent-unencoded protocol/file.live-exists
CREATE TABLE t (a TIMESTAMP, b INT) PARTITIONED BY (a);
INSERT INTO t VALUES (TIMESTAMP '2000-01-01 00:00:00', 0);

-- mutant size-before-footer protocol/file.size
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);

-- mutant add-without-time protocol/action.required-fields
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);

-- mutant remove-twice protocol/action.no-duplicates
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
MERGE INTO t USING (SELECT a FROM t LIMIT 0) AS s (a) ON false
  WHEN NOT MATCHED BY SOURCE THEN DELETE;

-- mutant update-no-data-change protocol/file.data-change
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
UPDATE t SET a = 1;

-- mutant new-id-with-metadata protocol/action.table-id
CREATE TABLE t (a INT);
ALTER TABLE t ADD COLUMNS (b INT);

-- mutant user-properties-lost snapshot/properties
CREATE TABLE t (a INT)
  TBLPROPERTIES ('team' = 'é "x"');

-- mutant nullability-lost snapshot/schema
CREATE TABLE t (a INT NOT NULL);

-- mutant partition-column-twice protocol/schema.distinct-names
CREATE TABLE t (k INT, p INT) PARTITIONED BY (p);

-- mutant schema-without-metadata protocol/schema.well-formed
CREATE TABLE t (a INT);

-- mutant transaction-unrecorded snapshot/schema
CREATE TABLE t (a INT);
INSERT WITH TRANSACTION ('in/2024 "a".csv', 0) INTO t SELECT * FROM t LIMIT 0;
MERGE WITH SCHEMA EVOLUTION WITH TRANSACTION ('in/2024 "a".csv', 0) INTO t USING (SELECT a, b FROM t LIMIT 0) AS s (a, b) ON false
  WHEN NOT MATCHED THEN INSERT *;

-- mutant checkpoint-misnamed protocol/log.file-names
CREATE TABLE t (a INT);
CHECKPOINT t;

-- mutant checkpoint-loses-file protocol/checkpoint.live-files
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.checkpointInterval' = '1', 'deltacheck.files' = 'empty');
INSERT INTO t VALUES (0);

-- mutant checkpoint-loses-vectors protocol/checkpoint.reconciled
CREATE TABLE t (a INT, b INT)
  TBLPROPERTIES ('delta.checkpointInterval' = '2', 'delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (0, 0), (NULL, 0);
UPDATE t SET b = 0 WHERE a IS NULL;

-- mutant checkpoint-loses-tombstones protocol/checkpoint.tombstones
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.checkpointInterval' = '1');
INSERT INTO t VALUES (0);
INSERT OVERWRITE t SELECT * FROM t LIMIT 0;

-- mutant checkpoint-loses-transactions protocol/checkpoint.transactions
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.checkpointInterval' = '3');
INSERT INTO t VALUES (0);
INSERT WITH TRANSACTION ('job', 0) INTO t VALUES (0);
OPTIMIZE t;

-- mutant checkpoint-loses-domains protocol/checkpoint.domains
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.checkpointInterval' = '3', 'deltacheck.features' = 'domains');
INSERT INTO t VALUES (0);
INSERT INTO t VALUES (0);
MERGE INTO t USING (SELECT a FROM t LIMIT 0) AS s (a) ON false
  WHEN NOT MATCHED BY SOURCE THEN DELETE;

-- mutant checkpoint-has-commit-info protocol/checkpoint.no-commit-actions
CREATE TABLE t (a INT);
CHECKPOINT t;

-- mutant checkpoint-empty-feature-lists protocol/protocol.feature-lists
CREATE TABLE t (a INT);
CHECKPOINT t;

-- mutant checkpoint-typed-partitions-lost protocol/checkpoint.typed-partition-values
CREATE TABLE t (a INT, b INT) PARTITIONED BY (a)
  TBLPROPERTIES ('delta.checkpoint.writeStatsAsStruct' = 'true', 'delta.checkpointInterval' = '1');
INSERT INTO t VALUES (0, 0);

-- mutant sidecar-misplaced protocol/checkpoint.sidecars-exist
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.checkpointInterval' = '1', 'deltacheck.checkpoint' = 'v2-json', 'deltacheck.sidecars' = 'several');
INSERT INTO t VALUES (0);

-- mutant pointer-counts-bytes protocol/pointer.totals
CREATE TABLE t (a INT);
CHECKPOINT t;

-- mutant checksum-counts-one-more protocol/checksum.matches-state
CREATE TABLE t (a INT)
  TBLPROPERTIES ('deltacheck.checksum' = 'full');

-- mutant compaction-loses-removes protocol/compaction.matches-commits
CREATE TABLE t (a INT)
  TBLPROPERTIES ('deltacheck.compaction' = 'overlapping');
INSERT INTO t VALUES (0);
INSERT OVERWRITE t SELECT * FROM t LIMIT 0;
INSERT INTO t VALUES (0);
INSERT INTO t VALUES (0);

-- mutant domain-without-feature protocol/domain.feature
CREATE TABLE t (a INT)
  TBLPROPERTIES ('deltacheck.features' = 'domains');

-- mutant ntz-without-feature protocol/protocol.covers-schema
CREATE TABLE t (a TIMESTAMP_NTZ);

-- mutant upgrade-drops-features protocol/protocol.keeps-used-features
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
ALTER TABLE t ADD COLUMNS (b TIMESTAMP_NTZ);

-- mutant append-only-optimize-loses protocol/append-only.keeps-rows
CREATE TABLE t (a DECIMAL(23, 2) GENERATED ALWAYS AS (b + 0), b DECIMAL(10, 2)) PARTITIONED BY (a)
  TBLPROPERTIES ('delta.appendOnly' = 'true');
INSERT INTO t (b) VALUES (0.00), (0.01);
OPTIMIZE t;

-- mutant generated-column-not-stored protocol/generated.rows-satisfy
CREATE TABLE t (a INT GENERATED ALWAYS AS (0));
INSERT INTO t VALUES (0);

-- mutant default-unrecorded snapshot/column-rules
CREATE TABLE t (a INT DEFAULT 0);

-- mutant cluster-by-unrecorded snapshot/clustering
CREATE TABLE t (a INT) CLUSTER BY (a);
ALTER TABLE t CLUSTER BY NONE;

-- mutant dv-without-feature protocol/dv.feature
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (0), (1);
INSERT INTO t REPLACE WHERE a = 0 SELECT * FROM t LIMIT 0;

-- mutant dv-without-count protocol/dv.num-records
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (0), (1);
INSERT INTO t REPLACE WHERE a = 0 SELECT * FROM t LIMIT 0;

-- mutant dv-cardinality-off protocol/dv.cardinality
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (0), (0), (1);
INSERT INTO t REPLACE WHERE a = 0 SELECT * FROM t LIMIT 0;

-- mutant dv-checksum-little-endian protocol/dv.format
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (0), (1);
INSERT INTO t REPLACE WHERE a = 0 SELECT * FROM t LIMIT 0;

-- mutant dv-remove-by-path snapshot/rows
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (0), (1);
INSERT INTO t REPLACE WHERE a = 0 SELECT * FROM t LIMIT 0;
MERGE INTO t USING (SELECT a FROM t LIMIT 0) AS s (a) ON false
  WHEN NOT MATCHED BY SOURCE THEN DELETE;

-- mutant mapping-logical-names protocol/mapping.physical-names
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
INSERT OVERWRITE t VALUES (0);

-- mutant mapping-no-field-ids protocol/mapping.field-ids-by-name
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
INSERT OVERWRITE t VALUES (0);

-- mutant mapping-max-id-stale protocol/mapping.max-column-id
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.columnMapping.mode' = 'id');
INSERT WITH SCHEMA EVOLUTION INTO t (a, b) SELECT a, b FROM t LIMIT 0;

-- mutant widening-unrecorded protocol/widening.recorded
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableTypeWidening' = 'true');
INSERT INTO t VALUES (0);
ALTER TABLE t ALTER COLUMN a TYPE DECIMAL(38, 6);

-- mutant widening-recorded-backwards protocol/widening.supported-changes
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.enableTypeWidening' = 'true');
ALTER TABLE t ALTER COLUMN k TYPE BIGINT;

-- mutant identity-mark-stays protocol/identity.high-water-mark
CREATE TABLE t (b BIGINT GENERATED ALWAYS AS IDENTITY (START WITH 0 INCREMENT BY 10), a INT);
INSERT OVERWRITE t (a) VALUES (0);

-- mutant default-on-new-column protocol/default.not-on-new-column
CREATE TABLE t (a INT DEFAULT 0);
ALTER TABLE t ADD COLUMNS (b INT);

-- mutant row-ids-restart protocol/row-tracking.fresh-ids
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableRowTracking' = 'true');
INSERT INTO t VALUES (0);
INSERT INTO t VALUES (0);

-- mutant row-id-mark-unsaved protocol/row-tracking.high-water-mark
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableRowTracking' = 'true');
INSERT INTO t VALUES (0);

-- mutant ict-not-first protocol/ict.first-action
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableInCommitTimestamps' = 'true');

-- mutant ict-enablement-unrecorded protocol/ict.enablement
CREATE TABLE t (k INT);
ALTER TABLE t SET TBLPROPERTIES ('delta.enableInCommitTimestamps' = 'true');

-- mutant clustering-without-statistics protocol/clustering.statistics
CREATE TABLE t (a INT) CLUSTER BY (a);
INSERT INTO t VALUES (0);

-- mutant iceberg-without-count protocol/iceberg.num-records
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'deltacheck.features' = 'iceberg-v1');
INSERT INTO t VALUES (0);

-- mutant vacuum-full-old-mtime retention/version-lost
CREATE TABLE t (a INT);
[s3] INSERT INTO t VALUES (0);
INSERT OVERWRITE t SELECT * FROM t LIMIT 0;
VACUUM t FULL RETAIN 0 HOURS UNCHECKED KEEP VERSIONS (STEP s3);

-- mutant vacuum-takes-vectors protocol/file.live-exists
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (1), (2);
DELETE FROM t WHERE k = 1;
ADVANCE CLOCK 8 DAYS;
VACUUM t FULL;

-- mutant vacuum-compares-encoded-paths protocol/file.live-exists
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 0 hours', 'deltacheck.paths' = 'absolute');
INSERT INTO t VALUES (0);
VACUUM t FULL;

-- mutant vacuum-ignores-retention retention/version-lost
CREATE TABLE t (a INT)
  TBLPROPERTIES ('deltacheck.files' = 'empty');
INSERT INTO t VALUES (0);
OPTIMIZE t;
VACUUM t FULL;

-- mutant vacuum-takes-change-files retention/changes-lost
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
INSERT INTO t VALUES (1);
UPDATE t SET k = 2;
VACUUM t FULL;

-- mutant vacuum-dry-run-deletes untouched/dry-run
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
OPTIMIZE t ZORDER BY (a);
VACUUM t FULL RETAIN 0 HOURS UNCHECKED DRY RUN;

-- mutant vacuum-unguarded outcome/retention-too-short
CREATE TABLE t (a INT);
VACUUM t FULL RETAIN 1 HOURS;

-- mutant vacuum-forgets-kept-versions retention/version-lost
CREATE TABLE t (a INT);
[s3] INSERT INTO t VALUES (0);
INSERT OVERWRITE t SELECT * FROM t LIMIT 0;
VACUUM t FULL RETAIN 0 HOURS UNCHECKED KEEP VERSIONS (STEP s3);

-- mutant vacuum-keep-versions-order outcome/fails
[s0] CREATE TABLE t (a INT);
[s17] ALTER TABLE t SET TBLPROPERTIES ('deltacheck.partitions' = 'empty');
VACUUM t FULL KEEP VERSIONS (STEP s17, STEP s0);

-- mutant cleanup-breaks-time-travel retention/version-lost
CREATE TABLE t (k INT);
ADVANCE CLOCK 31 DAYS;
INSERT INTO t VALUES (1);
INSERT INTO t VALUES (2);
CHECKPOINT t;
CLEAN LOG t;

-- mutant cleanup-without-checkpoint protocol/log.contiguous
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
ADVANCE CLOCK 31 DAYS;
CLEAN LOG t;

-- mutant reads-deleted-rows snapshot/rows
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (0), (1);
INSERT INTO t REPLACE WHERE a = 0 SELECT * FROM t LIMIT 0;

-- mutant reads-first-vector snapshot/unreadable
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (NULL), (0);
INSERT INTO t VALUES (0), (0), (NULL);
DELETE FROM t WHERE a IS NOT NULL;

-- mutant reads-no-inline-vectors snapshot/rows
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true', 'deltacheck.vectors' = 'inline');
INSERT INTO t VALUES (1), (2);
DELETE FROM t WHERE k = 1;

-- mutant replay-by-path snapshot/rows
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (0), (1);
INSERT INTO t REPLACE WHERE a = 0 SELECT * FROM t LIMIT 0;

-- mutant plus-read-as-space snapshot/unreadable
CREATE TABLE t (a INT)
  TBLPROPERTIES ('deltacheck.paths' = 'odd');
INSERT INTO t VALUES (0);

-- mutant absolute-path-joined clone/unreadable
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
SHALLOW CLONE t AS copy;

-- mutant partition-value-decoded snapshot/rows
CREATE TABLE t (a INT, b STRING) PARTITIONED BY (b);
INSERT OVERWRITE t VALUES (0, '%20');

-- mutant hive-word-read-as-null snapshot/rows
CREATE TABLE t (k INT, p STRING) PARTITIONED BY (p);
INSERT INTO t VALUES (1, '__HIVE_DEFAULT_PARTITION__');

-- mutant no-statistics-no-rows snapshot/rows
CREATE TABLE t (a INT) USING PARQUET
  AS VALUES (0);
CONVERT TO DELTA t;

-- mutant stats-wide-struct-skip filtered-read/rows
CREATE TABLE t (a INT) USING PARQUET
  AS VALUES (0);
CONVERT TO DELTA t;
SELECT * FROM t WHERE a IS NOT NULL;

-- mutant ts-max-after-checkpoint filtered-read/rows
CREATE TABLE t (a TIMESTAMP);
INSERT INTO t VALUES (TIMESTAMP '2000-01-01 00:00:00.000999');
SELECT * FROM t WHERE a = TIMESTAMP '2000-01-01 00:00:00.000999';

-- mutant string-max-unpadded filtered-read/rows
CREATE TABLE t (s STRING);
INSERT INTO t VALUES ('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab');
SELECT * FROM t WHERE s = 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab';

-- mutant maximum-exclusive filtered-read/rows
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
SELECT * FROM t WHERE a = 0;

-- mutant nulls-skipped-by-bounds filtered-read/rows
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0), (NULL);
SELECT * FROM t WHERE a IS NULL;

-- mutant not-equal-takes-null filtered-read/rows
CREATE TABLE t (a INT);
INSERT INTO t VALUES (NULL);
SELECT * FROM t WHERE a <> 0;

-- mutant projection-drops-duplicates read/rows
CREATE TABLE t (k INT, j INT);
INSERT INTO t VALUES (1, 1), (1, 2);
SELECT k FROM t;

-- mutant projection-in-table-order filtered-read/rows
CREATE TABLE t (a INT, b INT);
INSERT INTO t (b) VALUES (0);
SELECT b, a FROM t WHERE true;

-- mutant version-zero-is-latest time-travel/version
[version_of_0] CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
SELECT * FROM t VERSION AS OF STEP version_of_0;

-- mutant time-exclusive filtered-read/version
CREATE TABLE t (a INT);
[s1] INSERT INTO t VALUES (0);
SELECT * FROM t TIMESTAMP AS OF STEP s1 WHERE false;

-- mutant writer-reads-latest clone/rows
[s0] CREATE TABLE t (a INT);
[s3] INSERT INTO t VALUES (0);
RESTORE TABLE t TO VERSION AS OF STEP s0;
DEEP CLONE t AS copy;
RESTORE TABLE t TO VERSION AS OF STEP s3;

-- mutant stops-at-unreadable refusal/catalog-managed
CREATE TABLE t (a INT);
ALTER TABLE t SET TBLPROPERTIES ('deltacheck.unreadable' = 'catalog-managed');
SELECT * FROM t;

-- mutant never-prunes layout/no-pruning
CREATE TABLE t (k INT, p INT) PARTITIONED BY (p);
INSERT INTO t VALUES (1, 1), (2, 2);
SELECT * FROM t WHERE p = 1;

-- mutant feed-end-exclusive change-feed/rows
[s0] CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
INSERT INTO t VALUES (0);
SELECT * FROM table_changes('t', STEP s0);

-- mutant feed-while-off outcome/change-feed-off
CREATE TABLE t (k INT);
INSERT INTO t VALUES (1);
SELECT * FROM table_changes('t', 1);

-- mutant history-oldest-first history/order
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
DESCRIBE HISTORY t;

-- mutant stream-repeats-last stream/rows
CREATE TABLE t (k INT);
INSERT INTO t VALUES (1);
STREAM t TO r;
STREAM t TO r;

-- mutant schema-has-physical-names snapshot/schema
CREATE TABLE t (a INT)
  TBLPROPERTIES ('delta.columnMapping.mode' = 'name');

-- mutant commit-overwrites isolation/commit-overwritten
CREATE TABLE t (a INT);
BEGIN RACE;
a: INSERT INTO t VALUES (0);
b: INSERT INTO t VALUES (0);
END RACE RUN a UP TO WRITING A COMMIT RUN b;

-- mutant commit-looks-then-writes isolation/commit-overwritten
CREATE TABLE t (a INT);
BEGIN RACE;
a: INSERT INTO t VALUES (0);
b: INSERT INTO t VALUES (0);
END RACE RUN a UP TO WRITING A COMMIT RUN b;

-- mutant lost-race-reported-as-won isolation/write-lost
CREATE TABLE t (a INT);
BEGIN RACE;
a: INSERT INTO t VALUES (0);
b: INSERT INTO t VALUES (0);
END RACE RUN a UP TO WRITING A COMMIT RUN b;

-- mutant retry-skips-conflict-check isolation/no-serial-order
CREATE TABLE t (a INT);
BEGIN RACE;
a: INSERT OVERWRITE t VALUES (1);
b: INSERT OVERWRITE t VALUES (1);
END RACE RUN a UP TO WRITING A COMMIT RUN b;

-- mutant second-create-succeeds isolation/no-serial-order
BEGIN RACE;
a: CREATE TABLE t (a INT);
b: CREATE TABLE t (b INT);
END RACE RUN a UP TO WRITING A COMMIT RUN b;

-- mutant misses-concurrent-transaction isolation/no-serial-order
CREATE TABLE t (a INT);
BEGIN RACE;
a: INSERT WITH TRANSACTION ('job', 5) INTO t VALUES (0);
b: INSERT WITH TRANSACTION ('job', 5) INTO t VALUES (0);
END RACE RUN a UP TO WRITING A COMMIT RUN b;

-- mutant vacuum-takes-uncommitted protocol/file.live-exists
CREATE TABLE t (a INT);
BEGIN RACE;
a: INSERT INTO t VALUES (0);
b: VACUUM t FULL;
END RACE RUN a UP TO WRITING A COMMIT RUN b;

-- mutant checkpoint-takes-later-number protocol/checkpoint.protocol-and-metadata
CREATE TABLE t (a INT) TBLPROPERTIES ('delta.checkpointInterval' = '2');
INSERT INTO t VALUES (0);
BEGIN RACE;
a: INSERT INTO t VALUES (0);
b: ALTER TABLE t ADD COLUMNS (b INT);
END RACE RUN a UP TO WRITING A COMMIT RUN a UP TO LISTING THE LOG RUN b;

-- mutant lost-reply-retried isolation/committed-twice
CREATE TABLE t (a INT);
BEGIN RACE;
a: INSERT INTO t VALUES (0);
END RACE RUN a UP TO WRITING A COMMIT, WHICH LOSES ITS REPLY;

-- mutant lost-reply-retried isolation/changed-by-error
CREATE TABLE t (a INT);
BEGIN RACE;
a: INSERT OVERWRITE t VALUES (1);
END RACE RUN a UP TO WRITING A COMMIT, WHICH LOSES ITS REPLY;

-- mutant failed-commit-reported-as-done isolation/write-lost
CREATE TABLE t (a INT);
BEGIN RACE;
a: INSERT INTO t VALUES (0);
END RACE RUN a UP TO WRITING A COMMIT, WHICH FAILS;

-- mutant failed-commit-deletes-its-files protocol/file.live-exists
CREATE TABLE t (a INT);
BEGIN RACE;
a: INSERT INTO t VALUES (0);
END RACE RUN a UP TO WRITING A COMMIT, WHICH LOSES ITS REPLY;

-- mutant failed-put-ignored protocol/file.live-exists
CREATE TABLE t (a INT);
BEGIN RACE;
a: INSERT INTO t VALUES (0);
END RACE RUN a UP TO WRITING DATA, WHICH FAILS;

-- mutant pointer-before-checkpoint protocol/pointer.names-checkpoint
CREATE TABLE t (a INT);
BEGIN RACE;
a: CHECKPOINT t;
END RACE RUN a UP TO WRITING A CHECKPOINT, WHICH KILLS IT;

-- mutant failed-read-commits isolation/read-commits
CREATE TABLE t (a INT);
BEGIN RACE;
a: SELECT * FROM t;
END RACE RUN a UP TO READING A COMMIT, WHICH FAILS;

-- mutant vacuum-full-old-mtime retention/version-lost
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
ADVANCE CLOCK 31 DAYS;
DELETE FROM t;
VACUUM t FULL;

-- mutant unreadable-file-skipped isolation/rows
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
BEGIN RACE;
a: SELECT * FROM t;
END RACE RUN a UP TO READING DATA, WHICH FAILS;

-- mutant stops-at-unreadable isolation/stale-read
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
BEGIN RACE;
a: SELECT * FROM t;
END RACE RUN a UP TO READING A COMMIT, WHICH FAILS;

-- mutant second-checkpoint-fails outcome/fails
CREATE TABLE t (a INT);
BEGIN RACE;
a: CHECKPOINT t;
b: CHECKPOINT t;
END RACE RUN a UP TO WRITING A CHECKPOINT RUN b;

-- mutant restore-keeps-schema isolation/schema
[first] CREATE TABLE t (a INT);
ALTER TABLE t ADD COLUMNS (b INT);
INSERT INTO t VALUES (0, 0);
BEGIN RACE;
a: RESTORE TABLE t TO VERSION AS OF STEP first;
END RACE;

-- mutant purge-idle layout/not-purged
CREATE TABLE t (a INT) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (1), (2);
DELETE FROM t WHERE a = 1;
REORG TABLE t APPLY (PURGE);
