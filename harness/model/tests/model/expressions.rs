use deltacheck_model::sql::{parse_expr, parse_steps};
use deltacheck_model::{Action, Fault, FloatOrder, RowEvaluator, Schema};

use crate::{played, shown, steps};

fn answer(sql: &str) -> String {
    match RowEvaluator::new(&parse_expr(sql).unwrap(), &Schema::default()).and_then(|expr| expr.evaluate(&[])) {
        Ok(value) => value.to_string(),
        Err(Fault::Error(rule, _)) => rule.to_owned(),
        Err(_) => "unspecified".to_owned(),
    }
}

fn assert_answers(table: &[(&str, &str)]) {
    for (sql, expected) in table {
        assert_eq!(answer(sql), *expected, "{sql}");
    }
}

#[test]
fn logic_has_three_values() {
    assert_answers(&[
        ("NULL AND false", "false"),
        ("NULL AND true", "NULL"),
        ("NULL OR true", "true"),
        ("NULL OR false", "NULL"),
        ("NOT NULL", "NULL"),
        ("1 = NULL", "NULL"),
        ("1 <=> NULL", "false"),
        ("NULL <=> NULL", "true"),
        ("1 IS DISTINCT FROM NULL", "true"),
        ("1 IN (1, NULL)", "true"),
        ("2 IN (1, NULL)", "NULL"),
        ("2 NOT IN (1, NULL)", "NULL"),
        ("2 NOT IN (1, 3)", "true"),
        ("2 BETWEEN 3 AND NULL", "false"),
        ("2 BETWEEN 1 AND NULL", "NULL"),
        ("2 NOT BETWEEN 2 AND 2", "false"),
        ("NULL IS NOT NULL", "false"),
        ("COALESCE(NULL, 2, 3)", "2"),
        ("CASE WHEN NULL THEN 1 WHEN true THEN 2 ELSE 3 END", "2"),
        ("CASE WHEN false THEN 1 END", "NULL"),
        ("true OR false AND false", "true"),
        ("NOT 1 = 2", "true"),
    ]);
}

#[test]
fn two_types_meet_in_one_that_holds_both() {
    assert_answers(&[
        ("1 = 1.5", "false"),
        ("1 < 1.5", "true"),
        ("1.50 = 1.5", "true"),
        ("CAST(1 AS TINYINT) = 257", "false"),
        ("9007199254740993 = 9007199254740992.0", "false"),
        ("9007199254740993 = 9007199254740992D", "true"),
        ("0.1F = 0.1", "false"),
        ("16777217 = 16777216F", "false"),
        ("DATE '2024-02-29' = TIMESTAMP '2024-02-29 12:00:00'", "false"),
        ("DATE '0001-01-01' < '9999-12-31'", "true"),
        ("COALESCE(1, 2.50)", "1.00"),
        ("'Z' < 'a' AND '\\uFFFF' < '😀'", "true"),
        ("X'7F' < X'80'", "true"),
        ("1 = '1'", "unspecified"),
        ("1 = 0.0000000000000000000000001", "unspecified"),
        ("TIMESTAMP '2024-01-01' = TIMESTAMP_NTZ '2024-01-01'", "unspecified"),
    ]);
}

#[test]
fn arithmetic_is_exact_or_fails() {
    assert_answers(&[
        ("1 + 2 * 3 - 4", "3"),
        ("7 / 2", "3.5D"),
        ("-7 % 2", "-1"),
        ("1.25 * 0.5", "0.625"),
        ("1.25 - 2", "-0.75"),
        ("0.1F + 0.2F", "0.3F"),
        ("1 + NULL", "NULL"),
        ("2147483647 + 1", "overflow"),
        ("2147483647 + 1L", "2147483648"),
        ("-(-9223372036854775808)", "overflow"),
        ("1 / 0", "division-by-zero"),
        ("1.5D % 0", "division-by-zero"),
        ("false AND 1 / 0 > 1", "false"),
        ("CASE WHEN true THEN 1 ELSE 1 % 0 END", "1"),
        ("CAST('Infinity' AS DOUBLE) * 0", "unspecified"),
    ]);
}

#[test]
fn casts_follow_spark_in_ansi_mode() {
    assert_answers(&[
        ("CAST(-1.9 AS INT)", "-1"),
        ("CAST(-1.9D AS INT)", "-1"),
        ("CAST(-1.25 AS DECIMAL(2, 1))", "-1.3"),
        ("CAST(9.95 AS DECIMAL(2, 1))", "bad-cast"),
        ("CAST(128 AS TINYINT)", "bad-cast"),
        ("CAST(CAST('NaN' AS DOUBLE) AS INT)", "bad-cast"),
        ("CAST('12' AS INT)", "12"),
        ("CAST('abc' AS INT)", "bad-cast"),
        ("CAST(' 12' AS INT)", "unspecified"),
        ("CAST(1.50 AS STRING)", "'1.50'"),
        ("CAST(1.5D AS STRING)", "unspecified"),
        ("CAST(2 AS BOOLEAN)", "true"),
        ("CAST(TIMESTAMP '1969-12-31 23:59:59.999999' AS DATE)", "DATE '1969-12-31'"),
        ("CAST(DATE '9999-12-31' AS TIMESTAMP_NTZ)", "TIMESTAMP_NTZ '9999-12-31 00:00:00'"),
    ]);
}

#[test]
fn an_engine_declares_its_order_of_floats() {
    let history = played(
        "CREATE TABLE t (k INT, x DOUBLE);
         INSERT INTO t VALUES (1, CAST('NaN' AS DOUBLE)), (2, CAST('-0.0' AS DOUBLE)), (3, 0.0)",
    );
    let keys = |predicate: &str, order: FloatOrder| {
        let Action::Select(query) = steps(&format!("SELECT k FROM t WHERE {predicate}")).remove(0).action else {
            panic!()
        };
        shown(&history.table(1).select(&query, order).unwrap().outcomes.results[0])
    };
    let spark = FloatOrder::default();
    assert_eq!([keys("x > 5", spark), keys("x = x", spark), keys("x = 0", spark)], ["1", "1; 2; 3", "2; 3"]);
    let other = FloatOrder { nan_unordered: true, signed_zeros: true };
    assert_eq!([keys("x > 5", other), keys("x <> x", other), keys("x = 0", other)], ["", "1", "3"]);
}

#[test]
fn an_engine_gets_the_coercions_on_which_dialects_differ() {
    let history = played("CREATE TABLE t (Key INT, f FLOAT, d DECIMAL(5, 2))");
    for (written, sent) in [
        ("KEY / 2 > 1", "CAST(Key AS DOUBLE) / 2.0D > 1"),
        ("f < 0.1 AND f > 5", "f < 0.1D AND f > 5"),
        ("f = key OR f = d", "f = CAST(Key AS DOUBLE) OR f = CAST(d AS DOUBLE)"),
        ("key = 1.5", "Key = 1.5"),
        ("NOT NULL", "NOT CAST(NULL AS BOOLEAN)"),
    ] {
        let (_, step) = parse_steps(&format!("SELECT * FROM t WHERE {written}")).unwrap().remove(0);
        let Action::Select(query) = step.action else { panic!() };
        let scan = history.table(0).select(&query, FloatOrder::default()).unwrap().request;
        assert_eq!(scan.predicate.unwrap().to_string(), sent);
    }
}
