-- deltacheck case 1
-- An append-only table can be compacted, checkpointed and vacuumed, since that changes no row.
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.appendOnly' = 'true');
INSERT INTO t VALUES (1), (2);
INSERT INTO t VALUES (3);
OPTIMIZE t;
CHECKPOINT t;
VACUUM t FULL RETAIN 0 HOURS UNCHECKED;
