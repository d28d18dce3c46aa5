-- deltacheck case 1
-- Each kind of DML with the change feed on.
CREATE TABLE t (k INT NOT NULL, v STRING) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, NULL);
UPDATE t SET v = 'c' WHERE v IS NULL;
MERGE INTO t USING (VALUES (1, 'x'), (4, 'd')) AS s (k, v) ON t.k = s.k
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT * WHEN NOT MATCHED BY SOURCE AND t.k = 2 THEN DELETE;
DELETE FROM t WHERE k = 3;
INSERT OVERWRITE t VALUES (5, 'e');
