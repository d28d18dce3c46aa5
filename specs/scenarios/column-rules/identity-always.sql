-- deltacheck case 1
-- Identity values are never given, and never drawn twice, even after RESTORE.
CREATE TABLE t (i BIGINT GENERATED ALWAYS AS IDENTITY (START WITH 10 INCREMENT BY 5), k INT);
[first] INSERT INTO t (k) VALUES (1), (2);
INSERT INTO t VALUES (99, 3);
INSERT OVERWRITE t (k) VALUES (4);
RESTORE TABLE t TO VERSION AS OF STEP first;
INSERT INTO t (k) VALUES (5);
