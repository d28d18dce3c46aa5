-- deltacheck case 1
-- OPTIMIZE rewrites just the partitions that its filter picks, in the order and with the commits that it is asked for.
CREATE TABLE t (x BIGINT, y BIGINT, p STRING, q INT) PARTITIONED BY (p, q) WITH FORM (probes = 'off');
INSERT INTO t VALUES (3, 0, 'a', 0), (1, 0, 'a', 0), (0, 3, 'a', 1), (0, 1, 'a', 1), (1, 1, 'b', 0), (1, 1, 'b', 1),
  (1, 1, 'c', 0), (1, 1, 'd', 0), (1, 1, 'e', 0);
INSERT INTO t VALUES (4, 0, 'a', 0), (2, 0, 'a', 0), (0, 4, 'a', 1), (0, 2, 'a', 1), (2, 2, 'b', 0), (2, 2, 'b', 1),
  (2, 2, 'c', 0), (2, 2, 'd', 0), (2, 2, 'e', 0);
OPTIMIZE t WITH FORM (target_size = 1);
OPTIMIZE t WHERE p = 'b' AND q = 0 WITH FORM (upkeep = 'complete', filters = 'typed');
SELECT * FROM t WITH FORM (handle = 'last');
OPTIMIZE t WHERE p = 'a' ZORDER BY (x, y) WITH FORM (upkeep = 'complete', commits = 'each');
SELECT * FROM t WITH FORM (handle = 'last');
OPTIMIZE t WHERE p IN ('c', 'd') WITH FORM (upkeep = 'complete', commits = 'each');
OPTIMIZE t WITH FORM (upkeep = 'complete', commits = 'one');
OPTIMIZE t WHERE q > 0 AND p <= 'b' ZORDER BY (y) WITH FORM (upkeep = 'complete', commits = 'one');
