-- deltacheck case 1
-- The columns that a table names have statistics, however the list spells them and whatever the count says.
CREATE TABLE t (k BIGINT, unit_price BIGINT, `a-b` BIGINT)
  TBLPROPERTIES ('delta.dataSkippingStatsColumns' = 'unit_price, `a-b`', 'delta.dataSkippingNumIndexedCols' = '1');
INSERT INTO t VALUES (1, 2, 3);
