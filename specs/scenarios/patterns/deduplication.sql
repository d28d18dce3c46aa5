-- deltacheck case 1
-- An insert-only MERGE skips the keys that are there, however often they come.
CREATE TABLE t (id BIGINT, event STRING);
INSERT INTO t VALUES (1, 'first');
MERGE INTO t USING (VALUES (1, 'again'), (1, 'again'), (2, 'new')) AS s (id, event) ON t.id = s.id
  WHEN NOT MATCHED THEN INSERT *;
