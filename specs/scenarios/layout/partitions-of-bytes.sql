-- deltacheck case 1
-- A BINARY partition value keeps its bytes.
CREATE TABLE t (k INT, p BINARY) PARTITIONED BY (p);
INSERT INTO t VALUES (1, X'6162');
