-- deltacheck case 1
-- A job that runs twice at once writes its rows once.
CREATE TABLE t (k INT);
BEGIN RACE;
a: INSERT WITH TRANSACTION ('job', 5) INTO t VALUES (1);
b: INSERT WITH TRANSACTION ('job', 5) INTO t VALUES (1);
END RACE RUN a UP TO WRITING A COMMIT RUN b;
