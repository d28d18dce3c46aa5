-- deltacheck case 1
-- Every way to read or count leaves out the rows that a deletion vector hides.
CREATE TABLE t (k BIGINT) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true') WITH FORM (probes = 'off');
INSERT INTO t VALUES (1), (2), (3), (4), (5);
other: DELETE FROM t WHERE k < 3;
SELECT * FROM t WITH FORM (answer = 'estimate');
SELECT * FROM t WITH FORM (answer = 'deleted');
SELECT * FROM t WITH FORM (answer = 'count');
SELECT * FROM t WITH FORM (via = 'table');
SELECT * FROM t WITH FORM (via = 'scan');
