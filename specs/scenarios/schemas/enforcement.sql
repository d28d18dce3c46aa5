-- deltacheck case 1
-- Rows that do not fit the schema are refused, and change nothing.
CREATE TABLE t (k INT NOT NULL, x STRUCT<a INT>);
INSERT INTO t VALUES (1, named_struct('a', 1));
INSERT INTO t VALUES (NULL, named_struct('a', 1));
INSERT INTO t VALUES (2147483648, named_struct('a', 1));
INSERT INTO t (k, x, extra) VALUES (2, named_struct('a', 1), 1);
INSERT INTO t VALUES (2, named_struct('a', 1, 'extra', 1));
