-- deltacheck case 1
-- Time travel finds its version on either side of the enabling commit.
CREATE TABLE t (k INT);
[before] INSERT INTO t VALUES (1);
ALTER TABLE t SET TBLPROPERTIES ('delta.enableInCommitTimestamps' = 'true');
[after] INSERT INTO t VALUES (2);
INSERT INTO t VALUES (3);
SELECT * FROM t TIMESTAMP AS OF STEP before;
SELECT * FROM t TIMESTAMP AS OF STEP after;
SELECT * FROM t TIMESTAMP AS OF BEFORE STEP after;
