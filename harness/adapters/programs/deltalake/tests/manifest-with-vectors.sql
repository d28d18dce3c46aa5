-- deltacheck case 1
-- A manifest may be refused while a file has a deletion vector, and is written once none has.
CREATE TABLE t (k BIGINT) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
INSERT INTO t VALUES (1), (2), (3);
other: DELETE FROM t WHERE k = 1;
CHECKPOINT t WITH FORM (also = 'manifest');
INSERT OVERWRITE t VALUES (4);
CHECKPOINT t WITH FORM (also = 'manifest');
