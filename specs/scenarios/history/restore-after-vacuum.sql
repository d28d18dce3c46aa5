-- deltacheck case 1
-- RESTORE to a version whose files are gone fails cleanly.
CREATE TABLE t (k INT);
[one] INSERT INTO t VALUES (1);
INSERT OVERWRITE t VALUES (2);
VACUUM t FULL RETAIN 0 HOURS UNCHECKED;
RESTORE TABLE t TO VERSION AS OF STEP one;
