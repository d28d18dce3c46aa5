-- deltacheck case 1
-- DML on a folder that is not a Delta table fails, and leaves it untouched.
CREATE TABLE t (k INT) USING PARQUET AS VALUES (1), (2);
DELETE FROM t;
UPDATE t SET k = 0;
VACUUM t FULL RETAIN 0 HOURS UNCHECKED;
CONVERT TO DELTA t;
