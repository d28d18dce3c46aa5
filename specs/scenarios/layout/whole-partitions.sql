-- deltacheck case 1
-- Deleting a partition rewrites nothing, and reading one opens no other.
CREATE TABLE t (k INT, p STRING) PARTITIONED BY (p);
INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'b'), (4, 'c');
SELECT * FROM t WHERE p = 'b';
DELETE FROM t WHERE p = 'a';
