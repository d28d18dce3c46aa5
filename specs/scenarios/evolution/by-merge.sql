-- deltacheck case 1
-- A MERGE adds the columns that it assigns, and keeps NOT NULL.
CREATE TABLE t (k INT NOT NULL, v INT);
INSERT INTO t VALUES (1, 10), (2, 20);
MERGE WITH SCHEMA EVOLUTION INTO t USING (VALUES (1, 11, 'a'), (3, 30, 'b')) AS s (k, v, w) ON t.k = s.k
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
