-- deltacheck case 1
-- The feed has both images of a row, even where one equals an image of another row.
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
INSERT INTO t VALUES (1), (2);
[shifted] UPDATE t SET k = k + 1;
SELECT * FROM table_changes('t', STEP shifted);
