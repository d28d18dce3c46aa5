-- deltacheck case 1
-- A storage call that fails ends in an error or is tried again. It never passes for one that worked.
CREATE TABLE t (k INT);
INSERT INTO t VALUES (1);
BEGIN RACE;
a: SELECT * FROM t;
END RACE RUN a UP TO READING A COMMIT, WHICH FAILS;
BEGIN RACE;
a: INSERT INTO t VALUES (2);
END RACE RUN a UP TO WRITING A COMMIT, WHICH FAILS;
BEGIN RACE;
a: INSERT INTO t VALUES (3);
END RACE RUN a UP TO WRITING DATA, WHICH FAILS;
