-- deltacheck case 1
-- Type 2: a changed row is closed, and its successor comes in by a NULL key.
CREATE TABLE t (id BIGINT, city STRING, since DATE, ended DATE);
INSERT INTO t VALUES (1, 'Oslo', DATE '2020-01-01', NULL), (2, 'Rome', DATE '2020-01-01', NULL);
MERGE INTO t USING (VALUES (CAST(1 AS BIGINT), 1, 'Bern', DATE '2024-02-29'), (NULL, 1, 'Bern', DATE '2024-02-29'),
    (2, 2, 'Rome', DATE '2024-02-29')) AS s (matches, id, city, since)
  ON t.id = s.matches AND t.ended IS NULL
  WHEN MATCHED AND t.city <> s.city THEN UPDATE SET ended = s.since
  WHEN NOT MATCHED THEN INSERT (id, city, since) VALUES (s.id, s.city, s.since);
