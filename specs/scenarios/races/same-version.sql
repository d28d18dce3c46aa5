-- deltacheck case 1
-- Of two writers that go for one version, the loser commits after the winner or reports a conflict.
CREATE TABLE t (k INT, v INT);
INSERT INTO t VALUES (1, 0), (2, 0);
BEGIN RACE;
a: INSERT INTO t VALUES (3, 0);
b: INSERT INTO t VALUES (4, 0);
END RACE RUN a UP TO WRITING A COMMIT RUN b;
BEGIN RACE;
a: UPDATE t SET v = v + 1;
b: DELETE FROM t WHERE k = 1;
END RACE RUN a UP TO WRITING A COMMIT RUN b;
BEGIN RACE;
a: OPTIMIZE t;
b: UPDATE t SET v = v + 10 WHERE k = 2;
END RACE RUN a UP TO WRITING A COMMIT RUN b;
