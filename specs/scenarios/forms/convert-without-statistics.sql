-- deltacheck case 1
-- CONVERT takes several partition columns, and leaves out the statistics if it is told to.
CREATE TABLE t (k BIGINT, p STRING, q INT) USING PARQUET PARTITIONED BY (p, q) AS VALUES (1, 'a', 0), (2, 'b', 1);
CONVERT TO DELTA t PARTITIONED BY (p STRING, q INT) WITH FORM (statistics = 'off', address = 'pathlib');
SELECT * FROM t WITH FORM (answer = 'estimate');
