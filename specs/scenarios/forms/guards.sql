-- deltacheck case 1
-- What the engine documents that it refuses is refused, and each option that lifts a guard does so.
CREATE TABLE t (k BIGINT, v STRING) TBLPROPERTIES ('delta.checkpointInterval' = '1') WITH FORM (probes = 'off', guards = 'tried');
[first] INSERT INTO t VALUES (1, 'a'), (2, 'b');
INSERT INTO t VALUES (3, NULL) WITH FORM (guards = 'tried');
CHECKPOINT t WITH FORM (guards = 'tried', also = 'compact-log');
UPDATE t SET k = k + 1 WITH FORM (guards = 'tried');
MERGE INTO t USING (VALUES (9, 'z')) AS s (k, v) ON t.k = s.k WHEN NOT MATCHED THEN INSERT * WITH FORM (guards = 'tried');
RESTORE TABLE t TO VERSION AS OF STEP first WITH FORM (guards = 'tried');
CHECKPOINT t WITH FORM (also = 'manifest');
OPTIMIZE t WITH FORM (guards = 'tried');
SELECT * FROM t WITH FORM (guards = 'tried');
[fed] ALTER TABLE t SET TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true') WITH FORM (guards = 'tried');
SELECT * FROM table_changes('t', STEP fed) WITH FORM (guards = 'tried');
ALTER TABLE t ADD CONSTRAINT small CHECK (k < 9) WITH FORM (constraints = 'several');
ALTER TABLE t DROP CONSTRAINT small WITH FORM (guards = 'tried');
