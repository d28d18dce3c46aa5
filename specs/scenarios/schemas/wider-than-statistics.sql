-- deltacheck case 1
-- A filter finds its rows on both sides of the last column with statistics.
CREATE TABLE t (x STRUCT<a INT, b INT, c INT>,
  c1 INT, c2 INT, c3 INT, c4 INT, c5 INT, c6 INT, c7 INT, c8 INT, c9 INT, c10 INT, c11 INT,
  c12 INT, c13 INT, c14 INT, c15 INT, c16 INT, c17 INT, c18 INT, c19 INT, c20 INT, c21 INT, c22 INT,
  c23 INT, c24 INT, c25 INT, c26 INT, c27 INT, c28 INT, c29 INT, c30 INT, c31 INT, c32 INT, c33 INT);
INSERT INTO t VALUES (named_struct('a', 1, 'b', 2, 'c', 3),
  1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17,
  18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33);
SELECT c1 FROM t WHERE c29 = 29;
SELECT c1 FROM t WHERE c30 = 30;
SELECT c1 FROM t WHERE c32 = 32;
SELECT c1 FROM t WHERE c33 = 33;
