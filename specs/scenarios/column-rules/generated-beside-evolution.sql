-- deltacheck case 1
-- An evolving write may leave out a nullable column where another is generated.
CREATE TABLE t (k BIGINT, note STRING, twice BIGINT GENERATED ALWAYS AS (k * 2));
INSERT WITH SCHEMA EVOLUTION INTO t (k) VALUES (1);
