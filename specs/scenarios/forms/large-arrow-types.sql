-- deltacheck case 1
-- Large types and coarse units of time become Delta's own too.
CREATE TABLE t (k BIGINT, s STRING, raw BINARY, at TIMESTAMP, numbers ARRAY<INT>, times ARRAY<STRUCT<at TIMESTAMP>>)
  WITH FORM (probes = 'off', create = 'first-write');
INSERT INTO t VALUES (1, 'a', X'00', TIMESTAMP '1969-07-20 20:17:40', array(1, 2), array(named_struct('at', TIMESTAMP '2024-02-29 12:00:00')))
  WITH FORM (strings = 'large', bytes = 'large', lists = 'large', integers = 'unsigned', time_unit = 's', time_zone = '-03:30');
INSERT INTO t SELECT * FROM t WITH FORM (strings = 'dictionary', time_unit = 'ms', rows = 'stream', fields = 'required');
SELECT * FROM t;
