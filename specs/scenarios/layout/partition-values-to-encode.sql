-- deltacheck case 1
-- Every operation finds the files of a partition whose value a path must encode, or is NULL.
CREATE TABLE t (k BIGINT, v BIGINT, city STRING) PARTITIONED BY (city);
INSERT INTO t VALUES (1, 0, 'New York'), (2, 0, 'São Paulo'), (3, 0, 'a/b=100%'), (4, 0, NULL);
[loaded] INSERT INTO t VALUES (5, 0, 'New York'), (6, 0, 'São Paulo'), (7, 0, 'a/b=100%'), (8, 0, NULL);
OPTIMIZE t WHERE city = 'New York' ZORDER BY (k);
OPTIMIZE t WHERE city = 'São Paulo' ZORDER BY (k);
OPTIMIZE t ZORDER BY (k);
UPDATE t SET v = k WHERE k < 5;
INSERT INTO t VALUES (9, 0, 'New York'), (10, 0, NULL);
CHECKPOINT t;
OPTIMIZE t;
DELETE FROM t WHERE k > 6;
RESTORE TABLE t TO VERSION AS OF STEP loaded;
VACUUM t LITE RETAIN 0 HOURS UNCHECKED;
