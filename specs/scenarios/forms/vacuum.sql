-- deltacheck case 1
-- VACUUM takes all that has expired and nothing else. Only a full one takes the file of a write that lost its race.
CREATE TABLE t (k BIGINT) WITH FORM (probes = 'off', create = 'first-write');
[first] INSERT INTO t VALUES (1), (2);
OPEN a;
[second] UPDATE t SET k = k + 10;
a: UPDATE t SET k = k + 20;
INSERT OVERWRITE t VALUES (3);
INSERT OVERWRITE t VALUES (4);
VACUUM t LITE RETAIN 0 HOURS UNCHECKED DRY RUN WITH FORM (guards = 'tried');
VACUUM t LITE RETAIN 167 HOURS;
VACUUM t LITE RETAIN 0 HOURS UNCHECKED KEEP VERSIONS (STEP first, STEP second);
VACUUM t LITE RETAIN 0 HOURS UNCHECKED KEEP VERSIONS (STEP first);
VACUUM t LITE RETAIN 0 HOURS UNCHECKED WITH FORM (upkeep = 'complete');
VACUUM t FULL RETAIN 0 HOURS UNCHECKED WITH FORM (upkeep = 'complete');
INSERT OVERWRITE t VALUES (5);
ADVANCE CLOCK 1 HOURS;
INSERT OVERWRITE t VALUES (6);
ADVANCE CLOCK 1 HOURS;
VACUUM t LITE RETAIN 2 HOURS UNCHECKED WITH FORM (upkeep = 'complete');
VACUUM t LITE WITH FORM (upkeep = 'complete');
ADVANCE CLOCK 167 HOURS;
VACUUM t FULL WITH FORM (upkeep = 'complete');
