-- deltacheck case 1
-- RESTORE brings back rows and schema, and can itself be undone.
CREATE TABLE t (k INT);
[one] INSERT INTO t VALUES (1);
[two] INSERT WITH SCHEMA REPLACEMENT OVERWRITE t (k, w) VALUES (2, 'a');
RESTORE TABLE t TO VERSION AS OF STEP one;
RESTORE TABLE t TO VERSION AS OF STEP two;
