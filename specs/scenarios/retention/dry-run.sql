-- deltacheck case 1
-- A dry run deletes nothing, and a retention below the table's is refused.
CREATE TABLE t (k INT);
INSERT INTO t VALUES (1);
INSERT OVERWRITE t VALUES (2);
VACUUM t FULL RETAIN 0 HOURS UNCHECKED DRY RUN;
VACUUM t FULL RETAIN 1 HOURS;
