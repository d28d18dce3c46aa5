-- deltacheck case 1
-- Each call that commits records its note, and leaves out the checkpoint if it is told to.
CREATE TABLE t (k BIGINT NOT NULL, v BIGINT) TBLPROPERTIES ('delta.checkpointInterval' = '1')
  WITH FORM (probes = 'off', name = 'sales é', description = 'What was sold, and when.', note = 'nightly load', hooks = 'off');
[first] INSERT INTO t VALUES (1, 1), (2, 2), (3, 3) WITH FORM (note = 'nightly load', hooks = 'off');
UPDATE t SET v = 0 WHERE k = 1 WITH FORM (note = 'nightly load', hooks = 'off');
DELETE FROM t WHERE k = 2 WITH FORM (note = 'nightly load', hooks = 'off');
MERGE INTO t USING (VALUES (4, 4)) AS s (k, v) ON t.k = s.k WHEN NOT MATCHED THEN INSERT *
  WITH FORM (note = 'nightly load', hooks = 'off');
OPTIMIZE t WITH FORM (note = 'nightly load', hooks = 'off');
OPTIMIZE t ZORDER BY (k) WITH FORM (note = 'nightly load', hooks = 'off');
RESTORE TABLE t TO VERSION AS OF STEP first WITH FORM (note = 'nightly load', hooks = 'off');
VACUUM t FULL RETAIN 0 HOURS UNCHECKED WITH FORM (upkeep = 'complete', note = 'nightly load', hooks = 'off');
ALTER TABLE t ADD COLUMNS (w STRING) WITH FORM (note = 'nightly load', hooks = 'off');
ALTER TABLE t ADD CONSTRAINT positive CHECK (k > 0) WITH FORM (note = 'nightly load', hooks = 'off');
ALTER TABLE t DROP CONSTRAINT positive WITH FORM (note = 'nightly load', hooks = 'off');
ALTER TABLE t ALTER COLUMN k DROP NOT NULL WITH FORM (note = 'nightly load', hooks = 'off');
ALTER TABLE t SET TBLPROPERTIES ('delta.appendOnly' = 'true')
  WITH FORM (name = 'renamed', description = 'Anew.', also = 'comment', note = 'nightly load', hooks = 'off');
ALTER TABLE t SET TBLPROPERTIES ('delta.appendOnly' = 'false', 'delta.enableChangeDataFeed' = 'false')
  WITH FORM (also = 'feature', note = 'nightly load', hooks = 'off');
SELECT * FROM t WITH FORM (also = 'describe');
