-- deltacheck case 1
-- A streaming reader resumes from its offset, and sees each row once.
CREATE TABLE t (k INT);
INSERT INTO t VALUES (1);
STREAM t TO r;
INSERT INTO t VALUES (2);
OPTIMIZE t;
STREAM t TO r;
STREAM t TO r;
