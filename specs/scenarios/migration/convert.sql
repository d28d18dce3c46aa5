-- deltacheck case 1
-- A partitioned Parquet folder becomes a table with the same rows.
CREATE TABLE t (k INT, p STRING, d DATE) PARTITIONED BY (p, d) USING PARQUET
  AS VALUES (1, 'a', DATE '2024-02-29'), (2, 'b', DATE '2024-02-29'), (3, NULL, DATE '1999-12-31');
CONVERT TO DELTA t PARTITIONED BY (p STRING, d DATE);
DELETE FROM t WHERE p = 'a';
