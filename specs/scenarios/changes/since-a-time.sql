-- deltacheck case 1
-- Since a time: the rows; nothing after the latest; never a part of what has expired.
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
INSERT INTO t VALUES (1), (2);
[old] DELETE FROM t WHERE k = 1;
ADVANCE CLOCK 10 DAYS;
[young] INSERT INTO t VALUES (3);
SELECT * FROM table_changes('t', TIMESTAMP AS OF BEFORE STEP young);
SELECT * FROM table_changes('t', '2999-01-01');
VACUUM t FULL;
SELECT * FROM table_changes('t', TIMESTAMP AS OF BEFORE STEP old);
CHECKPOINT t;
ADVANCE CLOCK 40 DAYS;
INSERT INTO t VALUES (4);
CHECKPOINT t;
CLEAN LOG t;
SELECT * FROM table_changes('t', '2000-01-01');
