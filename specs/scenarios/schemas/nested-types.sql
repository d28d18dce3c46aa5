-- deltacheck case 1
-- Structs, arrays and maps keep their values at depth, NULL and empty ones too.
CREATE TABLE t (k INT, x STRUCT<a INT, b STRUCT<c STRING, d ARRAY<DATE>>>, m MAP<STRING, ARRAY<STRUCT<e BIGINT>>>);
INSERT INTO t VALUES
  (1, named_struct('a', 1, 'b', named_struct('c', 'é', 'd', array(DATE '2024-02-29', NULL))), map('a', array())),
  (2, named_struct('a', NULL, 'b', NULL), map('a', NULL, 'b', array(named_struct('e', 5), NULL))),
  (3, NULL, NULL);
SELECT k FROM t WHERE x.b.c = 'é';
DELETE FROM t WHERE x.a = 1;
CHECKPOINT t;
SELECT * FROM t WHERE x.a IS NULL;
