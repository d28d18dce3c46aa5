-- deltacheck case 1
-- The versions that a vacuum is asked to keep stay readable, in any order.
CREATE TABLE t (k INT);
[one] INSERT OVERWRITE t VALUES (1);
[two] INSERT OVERWRITE t VALUES (2);
INSERT OVERWRITE t VALUES (3);
VACUUM t FULL RETAIN 0 HOURS UNCHECKED KEEP VERSIONS (STEP two, STEP one);
SELECT * FROM t VERSION AS OF STEP one;
