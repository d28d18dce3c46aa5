-- deltacheck case 1
-- A commit is tried as often as it may be, and each of its transactions counts, from version 0 on.
CREATE TABLE t (k BIGINT) WITH FORM (probes = 'off');
OPEN a;
INSERT WITH TRANSACTION ('Nightly Job', 0) INTO t VALUES (1) WITH FORM (transactions = 'several');
a: INSERT INTO t VALUES (2) WITH FORM (retries = 0);
a: INSERT INTO t VALUES (3) WITH FORM (retries = 1);
INSERT WITH TRANSACTION ('Nightly Job', 0) INTO t VALUES (4);
MERGE WITH TRANSACTION ('Nightly Job', 1) INTO t USING (VALUES (5)) AS s (k) ON t.k = s.k WHEN NOT MATCHED THEN INSERT *;
INSERT WITH TRANSACTION ('Nightly Job', 1) INTO t VALUES (6);
INSERT WITH TRANSACTION ('another', 1) OVERWRITE t VALUES (7);
INSERT WITH TRANSACTION ('another', 1) INTO t VALUES (8) WITH FORM (mode = 'error');
