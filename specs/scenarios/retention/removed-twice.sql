-- deltacheck case 1
-- A file that is removed, brought back and removed again counts from the second time.
CREATE TABLE t (k INT);
[one] INSERT INTO t VALUES (1);
INSERT OVERWRITE t VALUES (2);
CHECKPOINT t;
ADVANCE CLOCK 5 DAYS;
[back] RESTORE TABLE t TO VERSION AS OF STEP one;
INSERT OVERWRITE t VALUES (3);
ADVANCE CLOCK 5 DAYS;
VACUUM t LITE;
VACUUM t FULL;
SELECT * FROM t VERSION AS OF STEP back;
