-- deltacheck case 1
-- Report: https://github.com/delta-io/delta-rs/issues/4156
-- Fails on: 1.4.1
-- Passes on: 1.4.2
-- Shows: expression for missing column
CREATE TABLE t (k BIGINT, g BIGINT GENERATED ALWAYS AS (k + 1), note STRING);
INSERT WITH SCHEMA EVOLUTION INTO t (k) VALUES (4);
