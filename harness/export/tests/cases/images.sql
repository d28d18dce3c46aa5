CREATE TABLE t (k BIGINT) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
INSERT INTO t VALUES (1), (2);
UPDATE t SET k = k + 1;
SELECT * FROM table_changes('t', 2, 2);
