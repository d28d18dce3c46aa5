-- deltacheck case 1
-- CONVERT passes on the options of the table and of its commit.
CREATE TABLE t (k BIGINT, v STRING) USING PARQUET AS VALUES (1, 'a'), (2, 'b'), (3, 'c');
CONVERT TO DELTA t WITH FORM (guards = 'tried', mode = 'ignore', statistics = 'on', name = 'sales é',
  description = 'What was sold, and when.', note = 'nightly load');
