-- deltacheck case 1
-- Report: https://github.com/delta-io/delta-rs/issues/2849
-- Fails on: 0.19.2
-- Passes on: 0.25.5
-- Shows: writes no statistics of a column
CREATE TABLE t (k BIGINT, `a-b` BIGINT) TBLPROPERTIES ('delta.dataSkippingStatsColumns' = '`a-b`');
INSERT INTO t VALUES (1, 2);
