-- deltacheck case 1
-- A write to a table or to its deep clone never changes the other.
CREATE TABLE t (k INT, p STRING) PARTITIONED BY (p);
INSERT INTO t VALUES (1, 'a'), (2, 'x y');
DEEP CLONE t AS c;
c: UPDATE t SET k = 3 WHERE k = 1;
c: VACUUM t FULL RETAIN 0 HOURS UNCHECKED;
DELETE FROM t WHERE k = 2;
c: SELECT * FROM t;
