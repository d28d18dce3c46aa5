-- deltacheck case 1
-- A constraint rejects FALSE and NULL, in old rows and in every kind of write.
CREATE TABLE t (k INT, v INT);
INSERT INTO t VALUES (1, 1);
ALTER TABLE t ADD CONSTRAINT large CHECK (v > 5);
ALTER TABLE t ADD CONSTRAINT positive CHECK (v > 0);
INSERT INTO t VALUES (2, 2), (3, NULL);
UPDATE t SET v = 0;
MERGE INTO t USING (VALUES (2, -1)) AS s (k, v) ON t.k = s.k WHEN NOT MATCHED THEN INSERT *;
INSERT INTO t VALUES (2, 2);
