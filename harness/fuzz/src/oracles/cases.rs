//! Cases: their parser, and whole runs on the reference engine.

use arbitrary::Unstructured;
use deltacheck_core::{Case, Engine, Executor, Known, Runner, Severity};

use crate::generate;
use crate::trial::{Trial, failure};

const HEADER: &[u8] = b"-- deltacheck case";

fn engine() -> impl Engine {
    let engine = deltacheck_reference::Reference::in_memory();
    #[cfg(test)]
    let engine = engine.with_mutant(super::faulty::mutant());
    engine
}

/// A case that is read must print as text that reads as the same case.
pub(crate) fn case_text(trial: &mut Trial, text: &[u8]) {
    let read = || {
        // This also simulates the steps on the model.
        drop(Case::from_bytes(text));
        let case: Case = std::str::from_utf8(text).ok()?.parse().ok()?;
        let printed = case.to_string();
        let fault =
            printed.parse::<Case>().map_or_else(|error| Some(error.cause), |again| (again != case).then(String::new));
        fault.map(|cause| (cause, printed))
    };
    if let Some(Some((cause, printed))) = trial.ours("Case::from_bytes", read) {
        let failure = failure("case", "round-trip", "", "deltacheck does not read back a case that it prints");
        trial.fail_ours(failure.error(&cause).detail(format!("{cause}\n{printed}")));
    }
}

pub(crate) fn generate(input: &[u8]) -> Option<Vec<u8>> {
    let case = || generate::case(&mut Unstructured::new(input), engine().info(), Known::default());
    (!input.starts_with(HEADER)).then(|| case().to_string().into_bytes())
}

pub(crate) fn whole_case(trial: &mut Trial, text: &[u8]) {
    let run = || Runner::new(&mut engine(), &Known::default()).execute(&Case::from_bytes(text).ok()?, true).ok();
    for failure in trial.ours("Runner::execute", run).flatten().into_iter().flat_map(|run| run.failures) {
        if failure.signature.severity == Severity::Violation {
            trial.fail(failure);
        }
    }
}
