-- deltacheck case 1
-- Compaction, by hand or by itself, changes no row. Equal writes get files of their own.
CREATE TABLE t (k INT, p STRING) PARTITIONED BY (p) TBLPROPERTIES ('delta.autoOptimize.autoCompact' = 'true');
INSERT INTO t VALUES (1, 'a'), (2, 'x y');
INSERT INTO t VALUES (1, 'a'), (2, 'x y');
OPTIMIZE t WHERE p = 'a';
OPTIMIZE t ZORDER BY (k);
