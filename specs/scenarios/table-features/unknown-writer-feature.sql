-- deltacheck case 1
-- A table with a writer feature that the engine lacks is only read.
CREATE TABLE t (k INT);
INSERT INTO t VALUES (1);
INSERT OVERWRITE t VALUES (2);
REQUIRE UNKNOWN FEATURE;
INSERT INTO t VALUES (3);
DELETE FROM t;
VACUUM t FULL RETAIN 0 HOURS UNCHECKED;
SELECT * FROM t;
