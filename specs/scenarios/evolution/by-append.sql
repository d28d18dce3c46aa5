-- deltacheck case 1
-- An append adds a column and a field, which earlier rows have as NULL.
CREATE TABLE t (k INT, x STRUCT<a INT>);
[first] INSERT INTO t VALUES (1, named_struct('a', 1));
INSERT WITH SCHEMA EVOLUTION INTO t (k, x, w) VALUES (2, named_struct('a', 2, 'b', 'new'), 'new');
SELECT * FROM t WHERE w IS NULL;
SELECT * FROM t VERSION AS OF STEP first;
