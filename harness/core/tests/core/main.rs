//! The harness against an engine whose faults are planted.

mod cases;
mod checks;
mod choosing;
mod docs;
mod generator;
mod iceberg;
mod known;
mod recovery;
mod scenarios;
mod shrinking;
mod toy;

use deltacheck_core::{Case, Executor, Failure, Finding, Known, Runner};
use toy::{Fault, Toy};

fn case(sql: &str) -> Case {
    Case::from_bytes(sql.as_bytes()).unwrap()
}

fn failures(fault: Option<Fault>, case: &Case) -> Vec<Failure> {
    Runner::new(&mut Toy::new(fault), &Known::default()).execute(case, true).unwrap().failures
}

/// The first failure of a case, shrunk.
fn finding(fault: Fault, case: &Case, known: &Known) -> Option<Finding> {
    let mut toy = Toy::new(Some(fault));
    let mut runner = Runner::new(&mut toy, known);
    let first = runner.execute(case, true).unwrap().findings(case, known).into_iter().next()?;
    Some(first.shrink(&mut runner, known, Default::default(), &|| false).unwrap())
}
