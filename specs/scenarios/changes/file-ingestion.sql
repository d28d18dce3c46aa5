-- deltacheck case 1
-- Each file is loaded once when a load is retried: its name is the application's.
CREATE TABLE t (k INT);
INSERT WITH TRANSACTION ('in/a.csv', 0) INTO t VALUES (1), (2);
INSERT WITH TRANSACTION ('in/a.csv', 0) INTO t VALUES (1), (2);
INSERT WITH TRANSACTION ('in/b.csv', 0) INTO t VALUES (1), (2);
DELETE FROM t;
INSERT WITH TRANSACTION ('in/b.csv', 0) INTO t VALUES (1), (2);
