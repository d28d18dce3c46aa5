-- deltacheck case 1
-- A checkpoint holds its own version, whatever happens while it is written.
CREATE TABLE t (k INT) TBLPROPERTIES ('delta.checkpointInterval' = '2');
INSERT INTO t VALUES (1);
BEGIN RACE;
a: INSERT INTO t VALUES (2);
b: ALTER TABLE t ADD COLUMNS (v INT);
END RACE RUN a UP TO WRITING A COMMIT RUN a UP TO LISTING THE LOG RUN b;
INSERT INTO t VALUES (3, 0);
INSERT INTO t VALUES (4, 0);
BEGIN RACE;
a: CHECKPOINT t;
b: CHECKPOINT t;
END RACE RUN a UP TO WRITING A CHECKPOINT RUN b;
