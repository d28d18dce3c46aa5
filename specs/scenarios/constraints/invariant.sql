-- deltacheck case 1
-- An invariant rejects FALSE and NULL.
CREATE TABLE t (k INT, v INT INVARIANT (v > 0));
INSERT INTO t VALUES (1, 1);
INSERT INTO t VALUES (2, 0);
INSERT INTO t VALUES (2, NULL);
