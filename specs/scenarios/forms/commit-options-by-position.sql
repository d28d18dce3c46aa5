-- deltacheck case 1
-- The options of a commit also work where they are given by position.
CREATE TABLE t (k BIGINT NOT NULL, v BIGINT) TBLPROPERTIES ('delta.checkpointInterval' = '1')
  WITH FORM (probes = 'off', name = 'sales é', description = 'What was sold, and when.', note = 'nightly load', hooks = 'off', arguments = 'positional');
[first] INSERT INTO t VALUES (1, 1), (2, 2), (3, 3) WITH FORM (note = 'nightly load', hooks = 'off', arguments = 'positional');
UPDATE t SET v = 0 WHERE k = 1 WITH FORM (note = 'nightly load', hooks = 'off', arguments = 'positional');
DELETE FROM t WHERE k = 2 WITH FORM (note = 'nightly load', hooks = 'off', arguments = 'positional');
MERGE INTO t USING (VALUES (4, 4)) AS s (k, v) ON t.k = s.k WHEN NOT MATCHED THEN INSERT *
  WITH FORM (note = 'nightly load', hooks = 'off', arguments = 'positional');
OPTIMIZE t WITH FORM (note = 'nightly load', hooks = 'off', arguments = 'positional');
OPTIMIZE t ZORDER BY (k) WITH FORM (note = 'nightly load', hooks = 'off', arguments = 'positional');
RESTORE TABLE t TO VERSION AS OF STEP first WITH FORM (note = 'nightly load', hooks = 'off', arguments = 'positional');
VACUUM t FULL RETAIN 0 HOURS UNCHECKED WITH FORM (upkeep = 'complete', note = 'nightly load', hooks = 'off', arguments = 'positional');
ALTER TABLE t ADD COLUMNS (w STRING) WITH FORM (note = 'nightly load', hooks = 'off', arguments = 'positional');
ALTER TABLE t ADD CONSTRAINT positive CHECK (k > 0) WITH FORM (note = 'nightly load', hooks = 'off', arguments = 'positional');
ALTER TABLE t DROP CONSTRAINT positive WITH FORM (note = 'nightly load', hooks = 'off', arguments = 'positional');
ALTER TABLE t ALTER COLUMN k DROP NOT NULL WITH FORM (note = 'nightly load', hooks = 'off', arguments = 'positional');
ALTER TABLE t SET TBLPROPERTIES ('delta.appendOnly' = 'true')
  WITH FORM (name = 'renamed', description = 'Anew.', also = 'comment', note = 'nightly load', hooks = 'off', arguments = 'positional');
ALTER TABLE t SET TBLPROPERTIES ('delta.appendOnly' = 'false', 'delta.enableChangeDataFeed' = 'false')
  WITH FORM (also = 'feature', note = 'nightly load', hooks = 'off', arguments = 'positional');
