-- deltacheck case 1
-- A variant that is a number, one that is JSON's null, and SQL's NULL.
CREATE TABLE t (k INT, v VARIANT);
INSERT INTO t VALUES (1, VARIANT(X'010000', X'0C2A')), (2, VARIANT(X'010000', X'00')), (3, NULL);
