-- deltacheck case 1
-- Report: https://github.com/delta-io/delta-rs/pull/4586
-- Fails on: 1.6.0
-- Passes on: 1.7.0
-- Shows: A valid OPTIMIZE fails
CREATE TABLE t (k BIGINT, s STRUCT<n BIGINT NOT NULL>) WITH FORM (probes = 'off');
other: INSERT INTO t VALUES (1, named_struct('n', 1));
other: INSERT INTO t VALUES (2, named_struct('n', 2));
OPTIMIZE t;
