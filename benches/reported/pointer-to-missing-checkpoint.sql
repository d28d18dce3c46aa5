-- deltacheck case 1
-- Report: https://github.com/delta-io/delta-kernel-rs/issues/2579
-- Fails on: 1.7.0
-- Shows: _last_checkpoint
CREATE TABLE t (k BIGINT);
INSERT INTO t VALUES (0);
POINT TO LOST CHECKPOINT;
SELECT * FROM t;
