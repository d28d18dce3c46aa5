-- deltacheck case 1
-- Each version reads as it was, and one that there is not is refused.
CREATE TABLE t (k INT);
[one] INSERT INTO t VALUES (1);
[two] INSERT OVERWRITE t VALUES (2);
CHECKPOINT t;
DELETE FROM t;
SELECT * FROM t VERSION AS OF STEP one;
SELECT * FROM t VERSION AS OF STEP two WHERE k = 2;
SELECT * FROM t VERSION AS OF 99;
