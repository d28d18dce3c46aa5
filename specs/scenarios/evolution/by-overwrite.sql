-- deltacheck case 1
-- An overwrite replaces the schema, and earlier versions keep theirs.
CREATE TABLE t (k INT, v INT, p STRING) PARTITIONED BY (p);
[first] INSERT INTO t VALUES (1, 1, 'a');
INSERT WITH SCHEMA REPLACEMENT OVERWRITE t (v, w, p) VALUES ('text', 2.5D, 'b');
SELECT * FROM t VERSION AS OF STEP first;
