-- deltacheck case 1
-- Partition values that a path must encode, of several types, and a row that moves between partitions.
CREATE TABLE t (k INT NOT NULL, place STRING, day DATE, price DECIMAL(20, 2), instant TIMESTAMP)
  PARTITIONED BY (place, day, price, instant);
INSERT INTO t VALUES
  (1, 'a/b c', DATE '2024-02-29', -1.50, TIMESTAMP '2024-02-29 12:00:00.123456'),
  (2, '100%=+?', DATE '0001-01-01', 0.01, TIMESTAMP '1969-12-31 23:59:59'),
  (3, NULL, NULL, NULL, NULL);
UPDATE t SET place = 'é' WHERE k = 2;
INSERT INTO t REPLACE WHERE place IS NULL VALUES (4, NULL, DATE '9999-12-31', NULL, NULL);
