-- deltacheck case 1
-- replaceWhere swaps a range of days, and refuses a row outside it.
CREATE TABLE t (k INT, day DATE) PARTITIONED BY (day);
INSERT INTO t VALUES (1, DATE '2024-02-28'), (2, DATE '2024-02-29'), (3, DATE '2024-03-01'), (4, NULL);
INSERT INTO t REPLACE WHERE day >= DATE '2024-02-29' VALUES (5, DATE '2024-02-29'), (6, DATE '2024-03-02');
INSERT INTO t REPLACE WHERE day >= DATE '2024-02-29' VALUES (7, DATE '2024-02-28');
