-- deltacheck case 1
-- Rows that a deletion vector hides stay hidden in a clone.
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (1), (2), (3);
DELETE FROM t WHERE k = 1;
SHALLOW CLONE t AS c;
c: DELETE FROM t WHERE k = 2;
