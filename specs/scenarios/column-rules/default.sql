-- deltacheck case 1
-- A default fills a column that is left out, and not a NULL.
CREATE TABLE t (k INT, d STRING DEFAULT 'none');
INSERT INTO t (k) VALUES (1);
INSERT INTO t VALUES (2, NULL);
MERGE INTO t USING (VALUES (3)) AS s (k) ON t.k = s.k WHEN NOT MATCHED THEN INSERT (k) VALUES (s.k);
