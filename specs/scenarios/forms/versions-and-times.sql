-- deltacheck case 1
-- A version or a time means the same however it is spelled and whichever handle is moved to it, version 0 included.
CREATE TABLE t (k BIGINT, v STRING) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')
  WITH FORM (probes = 'off', create = 'first-write');
INSERT INTO t VALUES (1, 'a'), (NULL, 'b');
[one] INSERT INTO t VALUES (2, 'c');
[two] INSERT INTO t VALUES (3, 'd');
INSERT INTO t VALUES (4, 'e');
SELECT * FROM t VERSION AS OF 0;
SELECT * FROM t WITH FORM (handle = 'first');
SELECT * FROM t VERSION AS OF 0 WITH FORM (handle = 'first');
SELECT * FROM t VERSION AS OF 2 WITH FORM (handle = 'first');
SELECT * FROM t TIMESTAMP AS OF STEP one WITH FORM (time = 'zoned');
SELECT * FROM t TIMESTAMP AS OF STEP two WITH FORM (time = 'text');
SELECT * FROM t TIMESTAMP AS OF BEFORE STEP two WITH FORM (time = 'naive', local_zone = 'America/St_Johns');
SELECT * FROM table_changes('t', 0);
SELECT * FROM table_changes('t', 0, 0);
SELECT * FROM table_changes('t', 1, 2) WITH FORM (via = 'columns');
SELECT * FROM table_changes('t', 0, 1) WITH FORM (via = 'halves');
SELECT * FROM table_changes('t', TIMESTAMP AS OF BEFORE STEP one, TIMESTAMP AS OF BEFORE STEP two) WITH FORM (time = 'zoned');
DESCRIBE HISTORY t WITH FORM (limit = 0);
DESCRIBE HISTORY t WITH FORM (limit = 2);
DESCRIBE HISTORY t WITH FORM (limit = 100);
RESTORE TABLE t TO TIMESTAMP AS OF STEP one WITH FORM (time = 'zoned', note = 'nightly load');
RESTORE TABLE t TO TIMESTAMP AS OF STEP two WITH FORM (time = 'naive', local_zone = 'America/St_Johns');
RESTORE TABLE t TO TIMESTAMP AS OF STEP one WITH FORM (time = 'text');
RESTORE TABLE t TO VERSION AS OF 0;
SELECT * FROM t WITH FORM (handle = 'last');
