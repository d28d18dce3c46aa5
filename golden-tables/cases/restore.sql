-- deltacheck case 1
-- A schema that evolves, and a RESTORE that brings back the old one with its files.
CREATE TABLE t (k INT);
[first] INSERT INTO t VALUES (1), (2);
INSERT WITH SCHEMA EVOLUTION OVERWRITE t (k, v) VALUES (3, 'c');
RESTORE TABLE t TO VERSION AS OF STEP first;
