-- deltacheck case 1
-- A column takes NULL once its constraint is dropped.
CREATE TABLE t (k INT NOT NULL, v INT);
INSERT INTO t VALUES (1, 1);
ALTER TABLE t ALTER COLUMN k DROP NOT NULL;
INSERT INTO t VALUES (NULL, 2);
