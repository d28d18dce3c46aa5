-- deltacheck case 1
-- Names with dots, backticks, mixed case and keywords stay mere names.
CREATE TABLE t (`a.b` INT, `a``b` STRING, myValue INT, `select` INT, `größe` INT) PARTITIONED BY (myValue);
INSERT INTO t VALUES (1, 'x', 2, 3, 4), (5, 'y', 6, 7, 8);
UPDATE t SET `select` = 0 WHERE `a.b` = 1;
SELECT `a``b` FROM t WHERE MYVALUE = 6;
