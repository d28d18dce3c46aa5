-- deltacheck case 1
-- Columns and fields go by name, whatever their order in the rows.
CREATE TABLE t (k INT, x ARRAY<STRUCT<a STRING, b STRING>>);
INSERT INTO t VALUES (1, array(named_struct('a', 'A', 'b', 'B')));
INSERT INTO t (x, k) VALUES (array(named_struct('b', 'B', 'a', 'A')), 2);
