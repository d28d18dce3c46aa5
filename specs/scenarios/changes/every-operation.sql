-- deltacheck case 1
-- The feed tells what each kind of write did, and both images of an updated row.
CREATE TABLE t (k INT, v INT, p STRING) PARTITIONED BY (p) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
[first] INSERT INTO t VALUES (1, 10, 'a'), (2, 20, 'a'), (3, 30, 'b');
UPDATE t SET v = 11 WHERE k = 1;
DELETE FROM t WHERE k = 2;
MERGE INTO t USING (VALUES (3, 31, 'a'), (4, 40, 'b')) AS s (k, v, p) ON t.k = s.k
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
INSERT INTO t REPLACE WHERE p = 'b' VALUES (5, 50, 'b');
OPTIMIZE t;
[last] INSERT OVERWRITE t VALUES (6, 60, 'c');
SELECT * FROM table_changes('t', STEP first, STEP last);
