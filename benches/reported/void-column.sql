-- deltacheck case 1
-- Report: https://github.com/delta-io/delta-rs/issues/3305
-- Fails on: 1.6.0
-- Passes on: 1.7.0
-- Shows: Unsupported Delta table type: 'void'
CREATE TABLE t (k BIGINT);
INSERT INTO t VALUES (1);
other: ALTER TABLE t ADD COLUMNS (nothing VOID);
SELECT k FROM t;
