-- deltacheck case 1
-- Only one of two writers can create the table.
BEGIN RACE;
a: CREATE TABLE t (k INT) TBLPROPERTIES ('creator' = 'a');
b: CREATE TABLE t (k INT) TBLPROPERTIES ('creator' = 'b');
END RACE RUN a UP TO WRITING A COMMIT RUN b;
