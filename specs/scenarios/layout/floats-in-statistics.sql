-- deltacheck case 1
-- No filter misses NaN or an infinity, which statistics cannot hold as numbers.
CREATE TABLE t (x DOUBLE);
INSERT INTO t VALUES (CAST('NaN' AS DOUBLE)), (CAST('Infinity' AS DOUBLE)), (1.0D);
INSERT INTO t VALUES (CAST('-Infinity' AS DOUBLE)), (2.0D);
SELECT * FROM t WHERE x > 5;
SELECT * FROM t WHERE x < 0;
