-- deltacheck case 1
-- An identity column that counts down, over two writes.
CREATE TABLE t (id BIGINT GENERATED ALWAYS AS IDENTITY (START WITH 10 INCREMENT BY -2), v STRING);
INSERT INTO t (v) VALUES ('a');
INSERT INTO t (v) VALUES ('b');
