-- deltacheck case 1
-- A time stands for the latest commit at or before it.
CREATE TABLE t (k INT);
INSERT INTO t VALUES (1);
ADVANCE CLOCK 2 DAYS;
[two] INSERT OVERWRITE t VALUES (2);
DELETE FROM t;
SELECT * FROM t TIMESTAMP AS OF STEP two;
SELECT * FROM t TIMESTAMP AS OF BEFORE STEP two;
