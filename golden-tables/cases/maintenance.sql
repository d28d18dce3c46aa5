-- deltacheck case 1
-- Compaction, a Z-order, checkpoints with typed statistics, and a VACUUM that takes the files of early versions.
CREATE TABLE t (k BIGINT, p STRING) PARTITIONED BY (p)
  TBLPROPERTIES ('delta.checkpointInterval' = '3', 'delta.checkpoint.writeStatsAsStruct' = 'true');
INSERT INTO t VALUES (1, 'a'), (2, 'b');
INSERT INTO t VALUES (3, 'a'), (4, 'b');
OPTIMIZE t WHERE p = 'a';
OPTIMIZE t ZORDER BY (k);
VACUUM t FULL RETAIN 0 HOURS UNCHECKED;
INSERT INTO t VALUES (5, 'c');
