use deltacheck_model::Explanation::{Allowed, Impossible, OtherOrder};
use deltacheck_model::{Action, Explanation, Value};

use crate::{played, steps};

/// The table holds 1 when the writer opens it. Then `winner` commits, and then `loser`, which leaves `keys`.
fn explain(properties: &str, winner: &str, loser: &str, committed: bool, keys: &[i64]) -> Explanation {
    let history = played(&format!("CREATE TABLE t (k INT) {properties}; INSERT INTO t VALUES (1); {winner}"));
    let Action::Write(operation) = steps(loser).remove(0).action else { panic!() };
    history.explain(1, &operation, committed, &keys.iter().map(|key| vec![Value::Int(*key)]).collect::<Vec<_>>())
}

const APPEND: &str = "INSERT INTO t VALUES (2)";

#[test]
fn serializable_allows_only_the_order_of_the_commits() {
    assert_eq!(explain("", APPEND, "DELETE FROM t", true, &[]), Allowed);
    assert_eq!(explain("", APPEND, "DELETE FROM t", true, &[2]), OtherOrder);
    assert_eq!(explain("", APPEND, "DELETE FROM t", true, &[1]), Impossible);
}

#[test]
fn write_serializable_may_pass_a_blind_append_and_nothing_else() {
    let level = "TBLPROPERTIES ('delta.isolationLevel' = 'WriteSerializable')";
    assert_eq!(explain(level, APPEND, "DELETE FROM t", true, &[2]), Allowed);
    assert_eq!(explain(level, "INSERT OVERWRITE t VALUES (2)", "DELETE FROM t", true, &[2]), OtherOrder);
    let both = format!("{APPEND}; INSERT INTO t REPLACE WHERE k = 3 VALUES (3)");
    assert_eq!(explain(level, &both, "DELETE FROM t", true, &[2]), Allowed);
    assert_eq!(explain(level, &both, "DELETE FROM t", true, &[2, 3]), OtherOrder);
}

#[test]
fn an_operation_that_commits_nothing_is_ordered_at_its_snapshot() {
    assert_eq!(explain("", APPEND, "DELETE FROM t WHERE k = 2", false, &[1, 2]), Allowed);
    assert_eq!(explain("", APPEND, "DELETE FROM t WHERE k = 2", true, &[1, 2]), OtherOrder);
}

#[test]
fn a_lost_update_fits_no_order() {
    let increment = "UPDATE t SET k = k + 1";
    assert_eq!(explain("", increment, increment, true, &[3]), Allowed);
    assert_eq!(explain("", increment, increment, true, &[2]), Impossible);
    assert_eq!(
        explain("", "INSERT OVERWRITE t VALUES (2)", "INSERT OVERWRITE t VALUES (3)", true, &[2, 3]),
        Impossible
    );
}

#[test]
fn commits_that_saw_each_other_keep_their_order() {
    let winners = "UPDATE t SET k = k + 1; UPDATE t SET k = k * 10";
    assert_eq!(explain("", winners, "INSERT INTO t VALUES (5)", true, &[20, 50]), OtherOrder);
    assert_eq!(explain("", winners, "INSERT INTO t VALUES (5)", true, &[11, 5]), Impossible);
}
