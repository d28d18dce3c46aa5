-- A clone of a clustered table is clustered, and so takes no Z-order.
CREATE TABLE t (a INT, b INT) CLUSTER BY (a);
SHALLOW CLONE t AS copy;
copy: OPTIMIZE t ZORDER BY (b);

-- A partition value is whole, even where a longer one starts with it.
CREATE TABLE t (a INT, b STRING) PARTITIONED BY (b);
INSERT INTO t VALUES (0, 'a');
SELECT * FROM t WHERE b = 'aa';

-- The second checkpoint cannot have the statistics that the first has rightly dropped.
CREATE TABLE t (a INT);
[filled] INSERT INTO t VALUES (0);
ALTER TABLE t SET TBLPROPERTIES ('delta.checkpoint.writeStatsAsJson' = 'false');
CHECKPOINT t;
RESTORE TABLE t TO VERSION AS OF STEP filled;
ADVANCE CLOCK 2 HOURS;
CHECKPOINT t;

-- An append that may change the schema, and does not, is still blind.
CREATE TABLE t (a INT) TBLPROPERTIES ('delta.isolationLevel' = 'WriteSerializable');
INSERT INTO t VALUES (0);
OPEN a;
INSERT WITH SCHEMA EVOLUTION INTO t VALUES (1);
a: DELETE FROM t;

-- The files of a replaced table get no row ids, since they go.
CREATE TABLE t (a INT);
INSERT INTO t VALUES (0);
REPLACE TABLE t (a INT) TBLPROPERTIES ('delta.enableRowTracking' = 'true');
