-- deltacheck case 1
-- Known keys are updated, and new ones inserted.
CREATE TABLE t (id BIGINT NOT NULL, name STRING);
INSERT INTO t VALUES (1, 'one'), (2, 'two');
MERGE INTO t USING (VALUES (2, 'zwei'), (3, 'drei')) AS s (id, name) ON t.id = s.id
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
