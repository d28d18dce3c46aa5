-- deltacheck case 1
-- A file's retention counts from its removal, and not from its making.
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
INSERT INTO t VALUES (1), (2);
INSERT INTO t VALUES (3);
ADVANCE CLOCK 20 DAYS;
[deleted] DELETE FROM t WHERE k = 1;
OPTIMIZE t;
VACUUM t FULL;
SELECT * FROM table_changes('t', STEP deleted);
