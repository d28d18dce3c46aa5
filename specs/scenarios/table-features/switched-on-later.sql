-- deltacheck case 1
-- An upgrade to feature lists keeps the older features in force.
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
INSERT INTO t VALUES (1), (2);
ALTER TABLE t ADD CONSTRAINT positive CHECK (k > 0);
ALTER TABLE t SET TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (0);
DELETE FROM t WHERE k = 1;
